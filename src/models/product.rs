//! A linear layer as ONNX nodes that multiply whole numbers, several times faster than floats or blocks with scales of their own.
//!
//! Each row of weights, and each token's state, has one scale. That alone would ruin a transformer, whose states hold a few
//! huge values. So both sides are first turned by the same rotation, which spreads such values out and leaves the product as it was.

use super::layers::Layers;
use super::onnx::Element;
use super::weights::Tensor;
use crate::Result;
use bytemuck::cast_slice;

/// The providers for graphics cards lack these kernels, so such a build keeps its weights as floats.
const KEEPS_FLOATS: bool = cfg!(any(feature = "cuda", feature = "metal"));
/// Part of every converted model's name. Change it with anything that changes their answers.
pub(super) const FORMAT: &str = if KEEPS_FLOATS { "f1" } else { "i1" };

/// This many neighbouring values are rotated together.
const BLOCK: usize = 64;
/// The nodes of a state in bytes, and of each token's largest value.
pub(super) type Rounded = [String; 2];

/// Hadamard's transform, after fixed changes of sign so that a block's mean is spread out too.
fn rotate(block: &mut [f32]) {
    const SIGNS: u64 = 0x9e37_79b9_7f4a_7c15;
    let scale = (BLOCK as f32).sqrt().recip();
    block.iter_mut().enumerate().for_each(|(at, value)| *value *= if SIGNS >> at & 1 == 1 { -scale } else { scale });
    for half in (0..BLOCK.ilog2()).map(|level| 1 << level) {
        for (low, high) in block.chunks_mut(2 * half).map(|pair| pair.split_at_mut(half)) {
            low.iter_mut().zip(high).for_each(|(low, high)| (*low, *high) = (*low + *high, *low - *high));
        }
    }
}

fn transposed<T: Copy>(values: &[T], columns: usize) -> Vec<T> {
    (0..columns).flat_map(|column| values[column..].iter().step_by(columns)).copied().collect()
}

impl Layers<'_> {
    /// `input` has the shape [1, tokens, values].
    pub fn product(&mut self, input: &str, mut weight: Tensor) -> Result<String> {
        let (outputs, inputs) = (weight.shape[0], weight.shape[1]);
        if KEEPS_FLOATS {
            let floats = transposed(&weight.values, inputs);
            let floats = self.graph.constant(Element::Float, &[inputs, outputs], cast_slice(&floats))?;
            return Ok(self.graph.node("MatMul", &[input, &floats], &[]));
        }
        weight.values.chunks_mut(BLOCK).for_each(rotate);
        // Without VNNI, x86 adds two signed products in 16 bits, which weights past 64 could overflow. Unsigned ones are slower.
        let (element, largest, offset) =
            if self.needs_eight_bits { (Element::Byte, 127.0, 128.0) } else { (Element::SignedByte, 64.0, 0.0) };
        let (mut whole, mut steps) = (Vec::with_capacity(weight.values.len()), Vec::new());
        for row in weight.values.chunks(inputs) {
            let step = row.iter().fold(f32::MIN_POSITIVE, |most, value| value.abs().max(most)) / largest;
            whole.extend(row.iter().map(|value| ((value / step).round() + offset) as i16 as u8));
            steps.push(step);
        }
        let whole = self.graph.constant(element, &[inputs, outputs], &transposed(&whole, inputs))?;
        let offset = self.graph.constant(element, &[], &[offset as u8])?;
        let steps = self.graph.constant(Element::Float, &[outputs], cast_slice(&steps))?;
        let ([bytes, largest], [step, zero]) = (self.round(input, inputs)?, self.byte_scale()?);
        let product = self.graph.node("ms.MatMulIntegerToFloat", &[&bytes, &whole, &step, &steps, &zero, &offset], &[]);
        Ok(self.graph.node("Mul", &[&product, &largest], &[]))
    }

    /// Layers that read the same state share the work.
    fn round(&mut self, input: &str, width: usize) -> Result<Rounded> {
        if let Some(rounded) = self.rounded.get(input) {
            return Ok(rounded.clone());
        }
        let mut rotation: Vec<f32> = (0..BLOCK * BLOCK).map(|at| (at / BLOCK == at % BLOCK).into()).collect();
        rotation.chunks_mut(BLOCK).for_each(rotate);
        let rotation = self.graph.constant(Element::Float, &[BLOCK, BLOCK], cast_slice(&rotation))?;
        let blocks = self.reshape(input, &[-1, BLOCK as i64])?;
        let turned = self.graph.node("MatMul", &[&blocks, &rotation], &[]);
        let turned = self.reshape(&turned, &[1, -1, width as i64])?;

        let (sizes, last_axis) = (self.graph.node("Abs", &[&turned], &[]), self.longs(&[2])?);
        let largest = self.graph.node("ReduceMax", &[&sizes, &last_axis], &[]);
        let (shares, [step, zero]) = (self.graph.node("Div", &[&turned, &largest], &[]), self.byte_scale()?);
        let rounded = [self.graph.node("QuantizeLinear", &[&shares, &step, &zero], &[]), largest];
        self.rounded.insert(input.into(), rounded.clone());
        Ok(rounded)
    }

    /// The step and the zero of a byte that holds -1 to 1.
    fn byte_scale(&mut self) -> Result<[String; 2]> {
        Ok([
            self.graph.constant(Element::Float, &[], &(1.0_f32 / 127.0).to_le_bytes())?,
            self.graph.constant(Element::Byte, &[], &[128])?,
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rotation_spreads_a_huge_value_and_keeps_products() {
        let mut random = fastrand::Rng::with_seed(1);
        let [mut state, mut weights] = [(); 2].map(|()| [(); BLOCK].map(|()| random.f32()));
        state[5] = 800.0;
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let before = dot(&state, &weights);
        rotate(&mut state);
        rotate(&mut weights);
        assert!((dot(&state, &weights) - before).abs() < 0.01 && state.iter().all(|value| value.abs() < 105.0));
    }
}
