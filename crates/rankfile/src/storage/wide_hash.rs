//! Writes small values for the checksum in the best code that the processor can run. The bytes are the same.

use serde::Serialize;

use crate::value::HashEncoder;

#[inline]
pub(super) fn write_values<T: Serialize>(hasher: &mut HashEncoder, values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    if const { size_of::<T>() != 0 && size_of::<T>() <= 16 } && is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn write<T: Serialize>(buffer: &mut [u8], len: &mut usize, values: &[T]) -> usize {
            crate::value::write_small_inline(buffer, len, values)
        }
        // SAFETY: the processor has AVX2.
        return hasher.values_by(values, |buffer, len, values| unsafe { write(buffer, len, values) });
    }
    hasher.values(values);
}
