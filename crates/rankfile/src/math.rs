//! Maths that gives the same bits on every platform, from `libm`.
//!
//! The standard library's `sin`, `powf` and the like call the platform, whose results differ
//! between native code and wasm on a few percent of inputs. Its arithmetic, `sqrt`, `abs`, `floor`,
//! `ceil`, `round` and `mul_add` are exact everywhere, and need no replacement.
//!
//! ```
//! use rankfile::math;
//!
//! assert_eq!(math::sin(0.5_f32).to_bits(), 0x3ef5_7744);
//! assert_eq!(math::pow(2.0_f64, 10.0), 1024.0);
//! ```
#![forbid(unsafe_code)]

macro_rules! functions {
    ($($doc:literal $name:ident($($arg:ident),*) $single:ident $double:ident;)*) => {
        mod sealed {
            pub trait Libm: Copy {
                $(fn $name($($arg: Self),*) -> Self;)*
            }

            impl Libm for f32 {
                $(#[inline] fn $name($($arg: Self),*) -> Self { libm::$single($($arg),*) })*
            }

            impl Libm for f64 {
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
