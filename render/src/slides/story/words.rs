//! Slides that have only the instructor's words.

use crate::slides::layout::{blocks, place};
use crate::slides::outline::Page;
use crate::slides::slide::Slide;
use crate::slides::{Aspect, Unfit};
use crate::{Style, Text};

/// The sizes of type, from the best. Words that fit one slide in none of them go on in the next.
const SIZES: [f32; 4] = [24.0, 22.0, 20.0, 18.0];

pub(crate) fn divider(aspect: Aspect, title: &str, subtitle: &Text, notes: &[Text]) -> Slide {
    Slide { notes: notes.to_vec(), ..Slide::cover(aspect, title, subtitle) }
}

pub(crate) fn words(aspect: Aspect, page: &Page, slides: &mut Vec<Slide>) -> Result<(), Unfit> {
    let area = Slide::new(aspect, &page.title, &Text::new()).area(aspect);
    let settings = SIZES.into_iter().filter_map(|size| blocks::pages(&page.blocks, size, area));
    let pictures = settings.min_by_key(Vec::len).ok_or(Unfit::Words)?;
    let count = pictures.len();
    for (n, picture) in pictures.into_iter().enumerate() {
        let mut title = page.title.clone();
        if count > 1 {
            title = title.with(Style::Faint, format_args!("  ({} of {count})", n + 1));
        }
        slides.push(Slide {
            body: place(picture, area),
            notes: page.notes.clone(),
            ..Slide::new(aspect, &title, &Text::new())
        });
    }
    Ok(())
}
