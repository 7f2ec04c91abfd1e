use super::Scenario;

/// A scenario file that ships inside the program.
#[derive(Debug, PartialEq, Eq)]
pub struct BuiltIn {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! built_ins {
    ($($name:literal),+) => {
        &[$(BuiltIn { name: $name, text: include_str!(concat!("../../scenarios/", $name, ".toml")) }),+]
    };
}

pub const BUILT_INS: &[BuiltIn] = built_ins![
    "one-cache",
    "one-cluster",
    "one-region",
    "steady-site",
    "thundering-herd",
    "server-failure",
    "cold-cluster",
    "replication-lag",
    "collapse"
];

impl BuiltIn {
    pub fn named(name: &str) -> Result<&'static BuiltIn, String> {
        BUILT_INS.iter().find(|built_in| built_in.name == name).ok_or_else(|| {
            let hint = crate::suggest::hint(name, BUILT_INS.iter().map(|built_in| built_in.name));
            format!("no built-in scenario is named `{name}`: {hint}")
        })
    }

    pub fn scenario(&self) -> Scenario {
        Scenario::parse(self.text).expect("built-in scenarios are tested")
    }
}
