use super::{Candidate, Case, Check, attributes};
use crate::Result;
use crate::english::{colours, phrases};
use crate::schema::Changes;
use crate::world::Fact;

pub(super) const CHECK: Check = Check {
    name: "appearance-changes",
    kind: "appearance",
    summary: "The descriptions seem to disagree",
    explanation: "Someone or something looks different, and nothing on the page has changed it.\n\n\
        \"She had her father's grey eyes.\" ... \"Her brown eyes narrowed.\"\n\n\
        It follows eyes, hair, height, scars and their side, and the colour and material of things. Dye, a razor, paint or \
        the passing of years excuses a change. Ignore it when the difference is a disguise or a trick of the light.",
    find,
};

fn find(case: &Case) -> Result<Vec<Candidate>> {
    attributes::conflicts(case, &case.story.calls(&["look"]).collect::<Vec<_>>(), weigh)
}

/// A face may be white on one page and red on the next.
fn weigh(earlier: &Fact, later: &Fact) -> f32 {
    let both = |test: &dyn Fn(&str) -> bool| test(&earlier.value) && test(&later.value);
    let is_bloodshot =
        |value: &str| colours::families(value).iter().any(|family| ["red", "white", "pink"].contains(family));
    match earlier.attribute.name.as_str() {
        _ if both(&|value| phrases!("left|right").is_match(value)) => 1.0,
        "eyes"
            if both(&|value| {
                !is_bloodshot(value) && (!colours::families(value).is_empty() || phrases!("dark|pale").is_match(value))
            }) =>
        {
            1.0
        }
        "colour" if earlier.who().is_some() => 0.6,
        "hair" | "beard"
            if both(&|value| {
                !colours::families(value).is_empty() || phrases!("bald|dark|clean-shaven").is_match(value)
            }) =>
        {
            1.0
        }
        name if name == "colour" || (earlier.attribute.changes == Changes::Never && name != "eyes") => 0.95,
        "hair" | "beard" | "build" => 0.6,
        _ => 0.3,
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::testing::{passes, trips};

    #[test]
    fn eyes_and_the_side_of_a_scar_do_not_change() {
        trips(
            &CHECK,
            r#"Marta had grey eyes. | world.look("Marta", "eyes", "grey")
               Her brown eyes narrowed. | world.look("Marta", "eyes", "brown")"#,
        );
        trips(
            &CHECK,
            r#"Tom had a scar on his left cheek. | world.look("Tom", "scar", "left cheek")
               Tom rubbed the scar on his right cheek. | world.look("Tom", "scar", "right cheek")"#,
        );
    }

    #[test]
    fn another_word_for_the_colour_or_another_person_is_no_slip() {
        passes(
            r#"Marta had grey eyes. | world.look("Marta", "eyes", "grey")
               Her silver eyes narrowed. | world.look("Marta", "eyes", "silver")"#,
        );
        passes(
            r#"Marta had grey eyes. | world.look("Marta", "eyes", "grey")
               Tom came in. | world.here("Tom")
               His brown eyes narrowed. | world.look("Marta", "eyes", "brown")"#,
        );
    }

    #[test]
    fn hair_changes_only_with_a_cause() {
        trips(
            &CHECK,
            r#"Lena had red hair. | world.look("Lena", "hair", "red")
               Lena's black hair shone. | world.look("Lena", "hair", "black")"#,
        );
        passes(
            r#"Lena had red hair. | world.look("Lena", "hair", "red")
               She bought a bottle of dye.
               Lena's black hair shone. | world.look("Lena", "hair", "black")"#,
        );
        passes(
            r#"Lena had red hair. | world.look("Lena", "hair", "red")
               She had it coloured. | world.change("Lena", "hair colour", "coloured")
               Lena's black hair shone. | world.look("Lena", "hair", "black")"#,
        );
    }
}
