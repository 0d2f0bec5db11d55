//! The ids of the audit log's records and of undo's entries, which the same commands look up.

/// A new id: ten random hex digits.
pub fn random() -> String {
    format!("{:010x}", fastrand::u64(..1 << 40))
}
