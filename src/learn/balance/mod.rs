//! Evening out the classes.

use std::borrow::Cow;

use super::{Balance, Dataset, Fitting, LearnError, Trace};

impl Balance {
    pub(super) fn apply<'a>(
        self,
        data: &'a Dataset,
        _: &Fitting,
        _: &mut Trace,
    ) -> Result<Cow<'a, Dataset>, LearnError> {
        match self {
            Self::None => Ok(Cow::Borrowed(data)),
            _ => Err(LearnError::Setting("this way to balance is not built yet")),
        }
    }
}
