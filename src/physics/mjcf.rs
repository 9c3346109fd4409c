//! Writes a scene as MJCF. Only numbers go into it: no text of the story's.
//!
//! Each body runs on slide joints. Friction is the joint's dry friction, which unlike a contact's does not chatter.

use super::problem::{Kind, Property, Property::*, Values};

/// Colliding bodies start this far apart, and sink this far into each other.
pub(super) const GIVE: f64 = 0.05;
const RADIUS: f64 = 0.5;

/// An input that the scene's kind does not have is nothing.
pub(super) fn input(values: &Values, property: Property) -> f64 {
    values[property as usize].unwrap_or(0.0)
}

/// The line on which a body slides, across and up.
pub(super) fn line(kind: Kind, body: &Values) -> [f64; 2] {
    let (up, across) = input(body, Angle).to_radians().sin_cos();
    match kind {
        Kind::Incline => [across, -up],
        Kind::Climb => [across, up],
        _ => [1.0, 0.0],
    }
}

pub(super) fn is_in_flight(kind: Kind) -> bool {
    matches!(kind, Kind::Fall | Kind::Projection)
}

fn document(step: f64, gravity: f64, contact: &str, bodies: &str, velocities: &[f64]) -> String {
    let velocities: Vec<String> = velocities.iter().map(f64::to_string).collect();
    format!(
        r#"<mujoco model="storyworld">
  <option timestep="{step}" integrator="RK4" gravity="0 0 -{gravity}"/>
  <size memory="256K"/>
  <default>
    <joint type="slide" solreffriction="{} 1" solimpfriction="0.9999 0.9999 0.001"/>
    <geom size="{RADIUS}" {contact}/>
  </default>
  <worldbody>
{bodies}  </worldbody>
  <keyframe><key name="start" qvel="{}"/></keyframe>
</mujoco>
"#,
        2.0 * step,
        velocities.join(" ")
    )
}

/// A body may feel less than the world's `gravity`, so that two can be on different worlds.
fn body(values: &Values, gravity: f64, [x, y, z]: [f64; 3], joints: &str) -> String {
    let (mass, lift) = (input(values, Mass), values[Gravity as usize].map_or(0.0, |own| 1.0 - own / gravity));
    format!("    <body pos=\"{x} {y} {z}\" gravcomp=\"{lift}\">{joints}<geom mass=\"{mass}\"/></body>\n")
}

/// Bodies that do not touch, side by side.
pub(super) fn apart(kind: Kind, bodies: &[Values], step: f64) -> String {
    let (mut xml, mut velocities) = (String::new(), Vec::new());
    let gravity = bodies.iter().map(|values| input(values, Gravity)).fold(0.0, f64::max);
    for (index, values) in bodies.iter().enumerate() {
        let (of, [across, up]) = (|property| input(values, property), line(kind, values));
        let joints = if is_in_flight(kind) {
            let heading = if kind == Kind::Fall { -90.0 } else { of(Angle) }.to_radians();
            velocities.extend([of(Speed) * heading.cos(), of(Speed) * heading.sin()]);
            r#"<joint axis="1 0 0"/><joint axis="0 0 1"/>"#.into()
        } else {
            velocities.push(of(Speed));
            let grip = of(Friction) * of(Mass) * of(Gravity) * across;
            // A spring so long and weak that its pull never changes is a steady force, with no controls to set.
            let pull = format!(r#"stiffness="{}" springref="1e15""#, of(Force) * 1e-15);
            format!(r#"<joint axis="{across} 0 {up}" frictionloss="{grip}" {pull}/>"#)
        };
        xml += &body(values, gravity, [0.0, 4.0 * RADIUS * index as f64, of(Height)], &joints);
    }
    document(step, gravity, r#"contype="0" conaffinity="0""#, &xml, &velocities)
}

/// The first body is on the left. The contact is a spring without loss, or a damper without spring.
pub(super) fn collision(bodies: [&Values; 2], velocities: [f64; 2], bounces: bool, step: f64) -> String {
    let rate = (velocities[0] - velocities[1]) / GIVE;
    let (stiffness, damping) = if bounces { (rate * rate, 0.0) } else { (0.0, rate) };
    let contact = format!(r#"condim="1" solref="-{stiffness} -{damping}" solimp="0.9999 0.9999 0.001""#);
    let placed = |index: usize| {
        body(bodies[index], 0.0, [index as f64 * (2.0 * RADIUS + GIVE), 0.0, 0.0], r#"<joint axis="1 0 0"/>"#)
    };
    document(step, 0.0, &contact, &(placed(0) + &placed(1)), &velocities)
}
