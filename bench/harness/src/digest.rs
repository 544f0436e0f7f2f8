//! A summary of labelled values that does not depend on the order in which they are added.

use crate::rng::mix;

/// A job's values, for comparison with the other jobs of its row. Each workload names the labels that it expects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest {
    sum: u64,
    values: u64,
    bytes: usize,
}

impl Digest {
    /// Collects whatever `fill` adds.
    pub fn of(fill: impl FnOnce(&mut Self)) -> Self {
        let mut digest = Self::default();
        fill(&mut digest);
        digest
    }

    /// The digest of a single count or sum.
    pub fn of_number(label: &str, number: u64) -> Self {
        Self::of(|digest| digest.number(label, number))
    }

    /// Adds one component's value, bit for bit.
    pub fn floats(&mut self, label: &str, value: &[f32]) {
        self.add(label, value.iter().map(|float| float.to_bits().into()));
        self.bytes += size_of_val(value);
    }

    /// Adds a count, a sum or an integer component.
    pub fn number(&mut self, label: &str, number: u64) {
        self.add(label, [number].into_iter());
    }

    fn add(&mut self, label: &str, words: impl Iterator<Item = u64>) {
        let label = label
            .bytes()
            .fold(0, |hash: u64, byte| hash.rotate_left(8) ^ u64::from(byte));
        self.sum = self
            .sum
            .wrapping_add(words.fold(mix(label), |hash, word| mix(hash ^ word)));
        self.values += 1;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values == 0
    }

    /// The size of the floats added: no world can hold them in less.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(values: &[(&str, [f32; 2])]) -> Digest {
        Digest::of(|digest| values.iter().for_each(|(label, value)| digest.floats(label, value)))
    }

    #[test]
    fn ignores_order_and_nothing_else() {
        let (a, b) = (("pos", [1.0, 2.0]), ("vel", [3.0, 4.0]));
        assert_eq!(digest(&[a, b]), digest(&[b, a]));
        assert_ne!(digest(&[a, b]), digest(&[("vel", a.1), ("pos", b.1)]));
        assert_ne!(digest(&[a, b]), digest(&[("pos", [2.0, 1.0]), b]));
        assert_ne!(digest(&[a, a]), digest(&[b, b]));
    }
}
