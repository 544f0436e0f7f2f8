//! Maths that gives the same bits on every platform, from `libm`.
//!
//! The standard library's `sin`, `powf` and the like call the platform, whose results differ
//! between native code and wasm on a few percent of inputs. Its arithmetic, `sqrt`, `abs`, `floor`,
//! `ceil`, `round` and `mul_add` are exact everywhere, and need no replacement. Its `min` and
//! `max` may return either of 0.0 and -0.0, which have different checksums: use [`min`] and [`max`].
//!
//! ```
//! use rankfile::math;
//!
//! assert_eq!(math::sin(0.5_f32).to_bits(), 0x3ef5_7744);
//! assert_eq!(math::pow(2.0_f64, 10.0), 1024.0);
//! ```

macro_rules! functions {
    ($($doc:literal $name:ident($($arg:ident),*) $single:ident $double:ident;)*) => {
        mod sealed {
            pub trait Libm: Copy {
                /// The same number, exactly.
                fn widened(x: Self) -> f64;
                $(fn $name($($arg: Self),*) -> Self;)*
            }

            impl Libm for f32 {
                #[inline] fn widened(x: Self) -> f64 { x.into() }
                $(#[inline] fn $name($($arg: Self),*) -> Self { libm::$single($($arg),*) })*
            }

            impl Libm for f64 {
                #[inline] fn widened(x: Self) -> f64 { x }
                $(#[inline] fn $name($($arg: Self),*) -> Self { libm::$double($($arg),*) })*
            }
        }

        $(
            #[doc = $doc]
            #[inline]
            pub fn $name<F: Float>($($arg: F),*) -> F {
                F::$name($($arg),*)
            }
        )*
    };
}

/// `f32` or `f64`.
pub trait Float: sealed::Libm {}

impl Float for f32 {}
impl Float for f64 {}

functions! {
    "The sine of `x` radians." sin(x) sinf sin;
    "The cosine of `x` radians." cos(x) cosf cos;
    "The tangent of `x` radians." tan(x) tanf tan;
    "The arcsine, in radians." asin(x) asinf asin;
    "The arccosine, in radians." acos(x) acosf acos;
    "The arctangent, in radians." atan(x) atanf atan;
    "The angle of the point `(x, y)`, in radians." atan2(y, x) atan2f atan2;
    "The hyperbolic sine." sinh(x) sinhf sinh;
    "The hyperbolic cosine." cosh(x) coshf cosh;
    "The hyperbolic tangent." tanh(x) tanhf tanh;
    "*e* to the power `x`." exp(x) expf exp;
    "The natural logarithm." ln(x) logf log;
    "The logarithm to base 2." log2(x) log2f log2;
    "The logarithm to base 10." log10(x) log10f log10;
    "`x` to the power `y`." pow(x, y) powf pow;
    "The cube root." cbrt(x) cbrtf cbrt;
    "The length of the vector `(x, y)`." hypot(x, y) hypotf hypot;
}

/// The lesser of two numbers, where -0.0 is less than 0.0. If one is NaN, it gives the other.
///
/// ```
/// assert!(rankfile::math::min(0.0_f32, -0.0).is_sign_negative());
/// assert_eq!(rankfile::math::min(f64::NAN, 2.0), 2.0);
/// ```
#[inline]
pub fn min<F: Float>(x: F, y: F) -> F {
    if F::widened(x).is_nan() || is_less(y, x) { y } else { x }
}

/// The greater of two numbers, where 0.0 is greater than -0.0. If one is NaN, it gives the other.
#[inline]
pub fn max<F: Float>(x: F, y: F) -> F {
    if F::widened(x).is_nan() || is_less(x, y) { y } else { x }
}

/// `x < y`, but true also of -0.0 and 0.0.
#[inline]
fn is_less<F: Float>(x: F, y: F) -> bool {
    let (x, y) = (F::widened(x), F::widened(y));
    x < y || (x == y && x.is_sign_negative() && y.is_sign_positive())
}
