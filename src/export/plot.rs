//! A simulated scene's trajectories as line charts, for plot.html to draw.

use crate::physics::Scene;
use serde_json::{Value, json};

/// The area within the axes, as in plot.html.
const WIDTH: f64 = 260.0;
const HEIGHT: f64 = 150.0;
const MEASURES: [&str; 4] = ["time (s)", "distance across (m)", "height (m)", "speed (m/s)"];

/// A chart against time for each measure that changes.
pub(super) fn charts(scene: &Scene) -> Vec<Value> {
    let range = |measure: usize| {
        let values = scene.tracks.iter().flat_map(|track| &track.points).map(|point| point[measure]);
        values.fold([0.0_f64; 2], |[least, most], value| [least.min(value), most.max(value)])
    };
    let chart = |measure: usize| {
        let ([_, end], [least, most]) = (range(0), range(measure));
        let place = |point: &[f64; 4]| {
            format!("{:.1},{:.1} ", point[0] / end * WIDTH, (most - point[measure]) / (most - least) * HEIGHT)
        };
        let lines = scene
            .tracks
            .iter()
            .map(|track| json!({ "name": track.name, "points": track.points.iter().map(place).collect::<String>() }));
        let [end, low, high] = [end, least, most].map(|value| format!("{value:.2}"));
        (most - least > 1e-6).then(|| json!({ "measure": MEASURES[measure], "end": end, "least": low, "most": high, "lines": lines.collect::<Value>() }))
    };
    (1..MEASURES.len()).filter_map(chart).collect()
}
