//! What ggrs carries as a player's input. ggrs sends each input as its difference from the one
//! before, so the fields that stay the same take a few bytes.

use std::any::type_name;
use std::marker::PhantomData;

use rankfile::World;
use serde::{Deserialize, Serialize};

use crate::frames::Role;
use crate::{Address, Error, Input};

const MAX_INPUT_BYTES: usize = 256;

pub(crate) struct Config<I, A>(PhantomData<fn() -> (I, A)>);

impl<I: Input, A: Address> ggrs::Config for Config<I, A> {
    type Input = WireInput<I>;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// The snapshots stay in our own ring, where they can be reused.
    type State = ();
    type Address = A;
}

/// A player's input, with what every peer must learn besides: ggrs delivers nothing but inputs reliably.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct WireInput<I> {
    pub origin: Origin,
    /// The earliest frame that the sender knows to be out of sync, or 0.
    pub desync: ggrs::Frame,
    pub input: I,
}

impl<I: Input> PartialEq for WireInput<I> {
    fn eq(&self, other: &Self) -> bool {
        self.origin == other.origin && self.desync == other.desync && identical(&self.input, &other.input)
    }
}

/// Equal bit for bit. By `==` alone, a prediction of 0.0 would stand for an input of -0.0.
fn identical<T: PartialEq + Serialize>(a: &T, b: &T) -> bool {
    a == b && bincode::serialize(a).ok() == bincode::serialize(b).ok()
}

/// What a machine started from.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// False in the inputs that ggrs makes up: the first predictions, and the ticks of the input delay.
    known: bool,
    content: u64,
    state: u64,
    check_every: u16,
}

impl Origin {
    pub fn of(world: &mut World, check_every: u16) -> Self {
        let content = world.content().map_or(0, |content| u128::from(content.hash()) as u64);
        Self {
            known: true,
            content,
            state: u128::from(world.checksum()) as u64,
            check_every,
        }
    }

    /// Fails if `player` started from something else. Other content means another state too, so it is tested first.
    pub fn compare(&self, theirs: &Self, player: usize, role: Role) -> Result<(), Error> {
        if !theirs.known {
            Ok(())
        } else if theirs.content != self.content {
            Err(Error::DifferentContent { player })
        } else if theirs.state != self.state {
            Err(Error::DifferentStart { player })
        } else if role == Role::Player && theirs.check_every != self.check_every {
            Err(Error::DifferentChecks {
                player,
                ours: self.check_every,
                theirs: theirs.check_every,
            })
        } else {
            Ok(())
        }
    }
}

/// Refuses an input that ggrs would panic on, split at the wrong byte, or deliver as another value.
pub(crate) fn check<I: Input>(input: &I) -> Result<(), Error> {
    let refuse = |reason: String| Error::Input {
        name: type_name::<I>(),
        reason,
    };
    let encode = |input: &I| bincode::serialize(input).map_err(|cause| refuse(cause.to_string()));
    let bytes = encode(input)?;
    let size = bytes.len();
    let default_size = encode(&I::default())?.len();
    if size != default_size {
        return Err(refuse(format!(
            "it takes {size} bytes and the default value {default_size}, but all inputs must have one fixed size. \
             Replace `Option`s and enums with fields by plain fields"
        )));
    }
    if size > MAX_INPUT_BYTES {
        return Err(refuse(format!(
            "it takes {size} bytes, and the limit is {MAX_INPUT_BYTES}"
        )));
    }
    if !bincode::deserialize::<I>(&bytes).is_ok_and(|back| back == *input) {
        let fix = "Avoid NaN, and serde's `skip`, `flatten` and `untagged`";
        return Err(refuse(format!("it does not read back as an equal value. {fix}")));
    }
    Ok(())
}
