//! Searches for the shape and the command whose cost grows worst, by drawing shapes and then varying the worst so far.
//!
//! `DO10_TRIALS` and `DO10_SEED` say how many and which, and `DO10_COMMANDS` keeps the commands that contain a text.

use std::path::Path;

use do10_render::views::VIEWS;
use fastrand::Rng;

use crate::measure::{Cost, cost};
use crate::recipes::Recipe;
use crate::support::Folder;

const SIZES: [usize; 2] = [1_000, 10_000];
/// What ten times the input may cost.
const GOAL: f64 = 15.0;
/// A command is stopped after this long, and its growth is then at least what is shown.
const MOST_SECONDS: u32 = 4;
/// After so many trials, the worst of them is varied.
const VARY_EVERY: usize = 8;

#[derive(Clone)]
struct Trial {
    recipe: Recipe,
    command: String,
    growth: f64,
}

pub fn search(folder: &Folder) {
    let setting = |name: &str, usual: u64| std::env::var(name).map_or(usual, |value| value.parse().expect("a number"));
    let (trials, seed) = (setting("DO10_TRIALS", 200), setting("DO10_SEED", 0));
    let (mut rng, mut tried) = (Rng::with_seed(seed), Vec::<Trial>::new());
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR"));
    crate::heading("File | Command | Growth | Cost | Shape");
    for number in 0..trials {
        // A shape that is over the goal has been found already, so one that nearly is shows more.
        let promising = tried
            .iter()
            .rev()
            .take(VARY_EVERY)
            .filter(|it| it.growth <= GOAL)
            .max_by(|a, b| a.growth.total_cmp(&b.growth));
        let (recipe, command) = match promising.filter(|_| (number as usize).is_multiple_of(VARY_EVERY)) {
            Some(trial) => (trial.recipe.mutated(&mut rng), trial.command.clone()),
            None => (Recipe::random(&mut rng), command(&mut rng)),
        };
        let Some((growth, large)) = growth(folder, &recipe, &command) else { continue };
        if growth > GOAL {
            let file = format!("shape{seed}-{number}.{}", recipe.ending());
            for (name, size) in [format!("small-{file}"), file.clone()].iter().zip(SIZES) {
                std::fs::write(kept.join(name), recipe.write(size)).expect("the folder is cargo's");
            }
            println!("| {file} | `{command}` | {growth:.1}x | {large} | {recipe} |");
        }
        tried.push(Trial { recipe, command, growth });
    }
    let over = tried.iter().filter(|trial| trial.growth > GOAL).count();
    println!(
        "\nOf {} trials that were not refused, {over} grew more than {GOAL}x. See {}.",
        tried.len(),
        kept.display()
    );
}

/// Half are levels, and half views.
fn command(rng: &mut Rng) -> String {
    let levels = (1..=3).flat_map(|level| [format!("opt @ -O{level} --final"), format!("asm @ -O{level}")]);
    let mut commands: Vec<String> = levels.collect::<Vec<_>>().into_iter().cycle().take(VIEWS.len()).collect();
    commands.extend(VIEWS.iter().map(|view| format!("show {} @", view.name)));
    let wanted = std::env::var("DO10_COMMANDS").unwrap_or_default();
    commands.retain(|command| command.contains(&wanted));
    rng.choice(commands).expect("some command is wanted")
}

/// The worse of time and memory, scaled down if the output itself grows more than tenfold, and the larger cost. `None`
/// if the smaller program is refused.
fn growth(folder: &Folder, recipe: &Recipe, command: &str) -> Option<(f64, Cost)> {
    let file = format!("shape.{}", recipe.ending());
    let line = format!("{} {}", env!("CARGO_BIN_EXE_do10"), command.replace('@', &file));
    let script = format!("ulimit -t {MOST_SECONDS}; {line} >output; echo $? >status");
    let measure = |size| {
        folder.write(&file, recipe.write(size));
        let cost = cost(folder.path(), "sh", &["-c", &script]).expect("there is a shell");
        (cost, folder.path().join("output").metadata().expect("the shell makes it").len() as f64)
    };
    let (small, small_output) = measure(SIZES[0]);
    if folder.read("status").trim() == "2" {
        return None;
    }
    let (large, large_output) = measure(SIZES[1]);
    let worse = (large.milliseconds / small.milliseconds).max(large.megabytes / small.megabytes);
    Some((worse / (large_output / (10.0 * small_output)).max(1.0), large))
}
