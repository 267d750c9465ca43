//! Validates and builds the identifiers of exported code: the adapter, the Java class, and Rust and C field names.

use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

use super::error::ExportError;
use super::options::{Kind, Options};
use crate::lang::syntax::is_identifier;

const RUST_KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self \
    static struct super trait true try type typeof unsafe unsized use virtual where while yield";
/// Keywords of C and C++, and macros that an adapter is likely to use. The template undefines any other macro.
const C_RESERVED_NAMES: &str = "BUFSIZ EOF I INFINITY NAN NULL alignas alignof and asm assert auto bool break case catch char \
    class complex const constexpr continue default delete do double else enum errno explicit export extern false \
    float for friend goto i386 if inline int linux long mutable namespace new noexcept not nullptr operator or \
    private protected public register requires restrict return short signed sizeof static static_assert stderr stdin \
    stdout struct switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union \
    unix unsigned using virtual void volatile while xor";
const PYTHON_KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";
const JAVA_KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class const continue default do double \
    else enum extends false final finally float for goto if implements import instanceof int interface long native \
    new null package private protected public return short static strictfp super switch synchronized this throw \
    throws transient true try void volatile while";
/// The identifiers that each template imports or declares in the scope where it refers to the adapter.
const PYTHON_TEMPLATE_NAMES: &str = "math numbers pytest typing";
const RUST_TEMPLATE_NAMES: &str =
    "Expected Inputs Option Results String Test Vec Violation bool core f64 i64 std str usize";
const JAVA_TEMPLATE_NAMES: &str = "ALLOWANCES ANY ArrayList Arrays BigDecimal Boolean CONDITIONS Case Double DynamicTest \
    Enum Exception INPUTS LinkedHashMap List Map Math Number Object RESULTS Stream String TestFactory _cases _steps java";
/// Contextual keywords, which are valid as a package or variable name but not as a class name.
const JAVA_CONTEXTUAL_KEYWORDS: &str = "permits record sealed var yield";

#[derive(Default)]
pub(super) struct ExportNames {
    pub adapter: String,
    pub class: String,
}

fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|word| word == name)
}

impl ExportNames {
    /// Fails if the adapter or class name in `options` would not compile in the language of `kind`.
    pub fn new(kind: Kind, options: &Options) -> Result<ExportNames, ExportError> {
        let default_adapter = match kind {
            Kind::C => "adapter.h",
            Kind::Junit5 => "Adapter",
            _ => "adapter",
        };
        let adapter = options.adapter.clone().unwrap_or(default_adapter.to_owned());
        if !is_valid_adapter(&adapter, kind) {
            return Err(ExportError::new(format!(
                "`{adapter}` is not a valid adapter name; use a name such as `{default_adapter}`"
            )));
        }
        let class = options.class.clone().unwrap_or("SuiteTest".to_owned());
        if kind == Kind::Junit5 && !is_valid_java_class(&class) {
            let hint = "use a file name such as BoilerTest.java";
            return Err(ExportError::new(format!("`{class}` is not a valid Java class name; {hint}")));
        }
        let simple_name = if kind == Kind::Junit5 { adapter.rsplit('.').next() } else { Some(&*adapter) };
        if matches!(kind, Kind::Pytest | Kind::Rust | Kind::Junit5) && simple_name == Some(&class) {
            return Err(ExportError::new(format!("`{class}` names both the tests and the adapter; rename one")));
        }
        Ok(ExportNames { adapter, class })
    }
}

fn is_valid_adapter(adapter: &str, kind: Kind) -> bool {
    let parts: Vec<&str> = adapter.split('.').collect();
    let has_valid_parts = |keywords: &str| parts.iter().all(|part| is_identifier(part) && !is_listed(keywords, part));
    match kind {
        Kind::C => {
            !adapter.is_empty()
                && adapter
                    .chars()
                    .all(|character| unicode_ident::is_xid_continue(character) || "./- ".contains(character))
        }
        Kind::Pytest => has_valid_parts(PYTHON_KEYWORDS) && !is_listed(PYTHON_TEMPLATE_NAMES, parts[0]),
        // rustc requires an ASCII name for a module in its own file.
        Kind::Rust => {
            parts.len() == 1
                && adapter.is_ascii()
                && has_valid_parts(RUST_KEYWORDS)
                && !is_listed(RUST_TEMPLATE_NAMES, adapter)
        }
        Kind::Junit5 => {
            has_valid_parts(JAVA_KEYWORDS)
                && !is_listed(JAVA_TEMPLATE_NAMES, parts[0])
                && is_valid_java_class(parts[parts.len() - 1])
        }
        _ => true,
    }
}

fn is_valid_java_class(name: &str) -> bool {
    let is_table = name.strip_prefix("Table").is_some_and(|index| index.parse::<usize>().is_ok());
    let is_reserved =
        [JAVA_KEYWORDS, JAVA_CONTEXTUAL_KEYWORDS, JAVA_TEMPLATE_NAMES].iter().any(|list| is_listed(list, name));
    is_identifier(name) && !is_reserved && !is_table && name != "org"
}

/// Returns a unique valid identifier for each of `names`. Invalid characters become `_`, and `_` is appended to avoid
/// keywords and collisions.
pub(super) fn build_identifiers(names: &[String], kind: Kind) -> Vec<String> {
    let reserved: FxHashSet<&str> = match kind {
        Kind::Rust => RUST_KEYWORDS.split(' ').collect(),
        // `#undef defined` is an error in C.
        Kind::C => C_RESERVED_NAMES.split(' ').chain(["defined"]).collect(),
        _ => RUST_KEYWORDS.split(' ').chain(C_RESERVED_NAMES.split(' ')).collect(),
    };
    let mut used_identifiers: FxHashSet<String> = names.iter().cloned().collect();
    let build_identifier = |name: &String| {
        // Compilers compare identifiers in NFC, which maps the ohm sign to omega.
        let mut identifier: String = name
            .nfc()
            .map(|character| if unicode_ident::is_xid_continue(character) { character } else { '_' })
            .collect();
        if !is_identifier(&identifier) {
            identifier.insert(0, '_');
        }
        // C reserves the prefixes `__` and `_[A-Z]`. A suffix is not enough: `__LINE_` would become `__LINE__`.
        let rest = identifier.strip_prefix('_').filter(|_| kind == Kind::C);
        if rest
            .is_some_and(|rest| rest.starts_with(|character: char| character == '_' || character.is_ascii_uppercase()))
        {
            identifier.insert_str(0, "field");
        }
        if identifier != *name || reserved.contains(name.as_str()) {
            while reserved.contains(identifier.as_str()) || !used_identifiers.insert(identifier.clone()) {
                identifier.push('_');
            }
        }
        identifier
    };
    names.iter().map(build_identifier).collect()
}
