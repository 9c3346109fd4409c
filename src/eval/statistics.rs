//! Shares, ROC-AUC and their 95% intervals.

pub(super) fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

pub(super) fn share(part: usize, whole: usize) -> f64 {
    rounded(part as f64 / whole.max(1) as f64)
}

pub(super) fn wilson(right: usize, n: usize) -> [f64; 2] {
    const Z: f64 = 1.96;
    let (right, n) = (right as f64, n as f64);
    let spread = Z * (right * (n - right) / n.max(1.0) + Z * Z / 4.0).sqrt();
    [-spread, spread].map(|offset| rounded((right + Z * Z / 2.0 + offset) / (n + Z * Z)))
}

/// The chance that a positive item outscores a negative one; ties count half.
pub(super) fn auc(items: &[(f64, bool)]) -> f64 {
    let mut negatives: Vec<f64> = items.iter().filter(|(_, positive)| !positive).map(|(score, _)| *score).collect();
    negatives.sort_by(f64::total_cmp);
    let beaten = |score: f64| {
        negatives.partition_point(|other| *other < score) + negatives.partition_point(|other| *other <= score)
    };
    let pairs = negatives.len() * (items.len() - negatives.len());
    if pairs == 0 {
        0.5
    } else {
        share(items.iter().filter(|(_, positive)| *positive).map(|(score, _)| beaten(*score)).sum(), pairs * 2)
    }
}

pub(super) fn bootstrap<T: Clone>(items: &[T], statistic: impl Fn(&[T]) -> f64) -> [f64; 2] {
    let mut random = fastrand::Rng::with_seed(0);
    let mut resample = || (0..items.len()).map(|_| items[random.usize(..items.len())].clone()).collect::<Vec<_>>();
    let mut values: Vec<f64> = (0..1000).map(|_| statistic(&resample())).collect();
    values.sort_by(f64::total_cmp);
    [values[25], values[974]]
}

#[cfg(test)]
mod tests {
    #[test]
    fn known_values() {
        assert_eq!(super::wilson(8, 10), [0.4902, 0.9433]);
        assert_eq!(super::auc(&[(0.9, true), (0.5, true), (0.5, false), (0.1, false)]), 0.875);
    }
}
