//! An array with a value for each slot, which takes memory only in the blocks that were written.

use crate::base::bits::BLOCK;

#[derive(Default)]
pub(super) struct BySlot<T>(Vec<Option<Box<[T; BLOCK]>>>);

impl<T: Default> BySlot<T> {
    /// The values of a block, unless none was ever written.
    #[inline(always)]
    pub fn block(&self, block: usize) -> Option<&[T; BLOCK]> {
        self.0.get(block)?.as_deref()
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> Option<&T> {
        Some(&self.block(slot / BLOCK)?[slot % BLOCK])
    }

    #[inline(always)]
    pub fn get_mut(&mut self, slot: usize) -> Option<&mut T> {
        Some(&mut self.0.get_mut(slot / BLOCK)?.as_deref_mut()?[slot % BLOCK])
    }

    /// As `get_mut`, with room made for the slot.
    #[inline(always)]
    pub fn entry(&mut self, slot: usize) -> &mut T {
        if self.block(slot / BLOCK).is_none() {
            self.add_block(slot / BLOCK);
        }
        self.get_mut(slot).expect("the block is there")
    }

    #[cold]
    fn add_block(&mut self, block: usize) {
        if self.0.len() <= block {
            self.0.resize_with(block + 1, || None);
        }
        self.0[block] = Some(Box::new(std::array::from_fn(|_| T::default())));
    }

    /// The values of all blocks that were written.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flatten().flat_map(|block| block.iter())
    }

    /// Frees the blocks in which every value `is_vacant`.
    pub fn shrink_to_fit(&mut self, is_vacant: impl Fn(&T) -> bool) {
        for block in &mut self.0 {
            block.take_if(|block| block.iter().all(&is_vacant));
        }
        while self.0.pop_if(|block| block.is_none()).is_some() {}
        self.0.shrink_to_fit();
    }
}
