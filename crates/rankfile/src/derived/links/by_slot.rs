//! An array with a value for each slot, which takes memory only around the slots that were written.

use crate::base::bits::BLOCK;

const CHUNK: usize = 4 * BLOCK;

#[derive(Default)]
pub(super) struct BySlot<T>(Vec<Option<Box<[T; CHUNK]>>>);

impl<T: Copy + Default + PartialEq> BySlot<T> {
    #[inline(always)]
    pub fn get(&self, slot: usize) -> T {
        match self.0.get(slot / CHUNK) {
            Some(Some(chunk)) => chunk[slot % CHUNK],
            _ => T::default(),
        }
    }

    /// The values of a block, unless none was ever written.
    #[inline]
    pub fn block(&self, block: usize) -> Option<&[T; BLOCK]> {
        let chunk = self.0.get(block * BLOCK / CHUNK)?.as_ref()?;
        chunk[block * BLOCK % CHUNK..].first_chunk()
    }

    #[inline(always)]
    pub fn set(&mut self, slot: usize, value: T) {
        match self.0.get_mut(slot / CHUNK) {
            Some(Some(chunk)) => chunk[slot % CHUNK] = value,
            _ => self.add_chunk(slot / CHUNK)[slot % CHUNK] = value,
        }
    }

    #[cold]
    fn add_chunk(&mut self, position: usize) -> &mut [T; CHUNK] {
        if self.0.len() <= position {
            self.0.resize(position + 1, None);
        }
        self.0[position].insert(Box::new([T::default(); CHUNK]))
    }

    /// How many slots have a value other than the default.
    pub fn count(&self) -> usize {
        let values = self.0.iter().flatten().flat_map(|chunk| chunk.iter());
        values.filter(|&&value| value != T::default()).count()
    }

    pub fn shrink_to_fit(&mut self) {
        for chunk in &mut self.0 {
            chunk.take_if(|chunk| chunk.iter().all(|&value| value == T::default()));
        }
        while self.0.pop_if(|chunk| chunk.is_none()).is_some() {}
        self.0.shrink_to_fit();
    }
}
