//! A paper as one LaTeX file for pdflatex, to be edited. Its look is set by the few macros of its preamble.

use itertools::Itertools;

use super::figure::{self, Drawing};
use super::{Block, Paper, PaperSize, SCORES_ACROSS, ZOOM, blank_shape};
use crate::format::latex::{escape, inline, typewritten};
use crate::picture::Picture;
use crate::picture::geometry::Point;
use crate::picture::ink::Theme;
use crate::picture::tikz::colours;
use crate::{Line, Mark};

const PREAMBLE: &str = include_str!("../../../assets/paper.tex");

impl Paper {
    pub fn latex(&self) -> String {
        let paper = if self.size == PaperSize::A4 { "a4paper" } else { "letterpaper" };
        let (colours, footer) = (colours(Theme::Light), escape(&self.footer));
        let mut body = String::new();
        for section in self.sections() {
            body.extend(section.iter().map(|block| block.latex(self.size.body()) + "\n"));
            if !matches!(section[0], Block::Opening(_)) {
                body += "\\filbreak\n";
            }
        }
        format!(
            "\\documentclass[{paper}]{{article}}\n{PREAMBLE}\n{colours}\n\\newcommand{{\\footer}}{{{footer}}}\n\n\
             \\begin{{document}}\n\n{body}\n\\end{{document}}\n"
        )
    }
}

impl Block {
    fn latex(&self, body: Point) -> String {
        match self {
            Block::Title(text) => format!("\\papertitle{{{}}}\n", escape(text)),
            Block::Heading(text) | Block::Opening(text) => format!("\\heading{{{}}}\n", escape(text)),
            Block::Prose(text) => inline(text) + "\n",
            Block::Point(text) => format!("\\point{{{}}}\n", inline(text)),
            Block::Listing(lines) => listing(lines),
            Block::Figure { listing: lines, graph } => match figure::drawing(lines, graph, body) {
                Drawing::Beside(picture) => {
                    let width = (figure::width(lines) * ZOOM).ceil();
                    format!("\\beside{{{width}pt}}{{\n{}}}{{%\n{}}}\n", listing(lines), scaled(&picture))
                }
                Drawing::Below(picture) => format!("{}\n{}\n", listing(lines), scaled(&picture)),
                Drawing::Words(words) => format!("{}\n{}", listing(lines), listing(&words)),
            },
            Block::Blanks { blanks, length } => labelled_lines(blanks, *length),
            Block::Ruled { rows, columns: 1 } => format!("\\ruled{{{rows}}}\n"),
            Block::Ruled { rows, .. } => format!("\\ruledhalves{{{rows}}}\n"),
            Block::Scores(scores) => scores.chunks(SCORES_ACROSS).map(score_boxes).join("\n"),
        }
    }
}

fn listing(lines: &[Line]) -> String {
    let line = |line: &Line| match typewritten(&line.code) {
        code if code.is_empty() => "~\n".into(),
        code if line.mark == Mark::Same => code + "\n",
        code => format!("\\answer{{{code}}}\n"),
    };
    format!("\\begin{{program}}\n{}\\end{{program}}\n", lines.iter().map(line).join("\\par "))
}

fn scaled(picture: &Picture) -> String {
    format!("\\scalebox{{{ZOOM}}}{{{}}}", picture.tikzpicture())
}

fn labelled_lines(blanks: &[(String, String)], length: usize) -> String {
    let (columns, lines) = blank_shape(blanks.len(), length);
    let widest = blanks.iter().map(|(label, _)| label).max_by_key(|label| label.chars().count());
    let mut text = format!("\\labelslike{{{}}}\n", escape(widest.map_or("", String::as_str)));
    let width = if columns == 1 { r"\linewidth" } else { r"\halfline" };
    let blank = |(label, answer): &(String, String)| {
        if answer.is_empty() {
            format!("\\blank{{{width}}}{{{}}}", escape(label))
        } else {
            format!("\\filled{{{width}}}{{{}}}{{{}}}", escape(label), escape(answer))
        }
    };
    for row in blanks.chunks(columns) {
        text += &format!("{}\\par\n", row.iter().map(blank).join("\\hfill"));
        if row[0].1.is_empty() {
            text += &"\\blank{\\linewidth}{}\\par\n".repeat(lines - 1);
        }
    }
    text
}

fn score_boxes(scores: &[(String, String)]) -> String {
    let numbers = scores.iter().map(|(number, _)| escape(number)).join(" & ");
    let points = scores.iter().map(|(_, points)| escape(points)).join(" & ");
    format!(
        "\\begin{{scores}}{{{}}}\nQuestion & {numbers} \\\\ \\hline\nPoints & {points} \\\\ \\hline\n\
         Score\\rule[-2mm]{{0pt}}{{7mm}} {}\\\\ \\hline\n\\end{{scores}}\n",
        scores.len(),
        "& ".repeat(scores.len())
    )
}
