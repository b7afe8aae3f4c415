//! The types of a method's parameters and result. To the JVM a boolean, byte, char or short is an int.

use do10_ir::Type;
use itertools::Itertools;

use super::listing::Method;
use crate::limits;

#[derive(Clone, Default)]
pub(super) struct Signature {
    pub params: Vec<Type>,
    pub returns: Option<Type>,
    /// The parameters as the JVM spells them, such as `[II`. It tells overloaded methods apart.
    pub descriptor: String,
    /// It is `void main(String[])`, whose parameter is dropped.
    pub is_main: bool,
}

const INTS: [(&str, char); 5] = [("int", 'I'), ("boolean", 'Z'), ("byte", 'B'), ("char", 'C'), ("short", 'S')];

impl Signature {
    pub(super) fn of(method: &Method) -> Result<Signature, String> {
        if !method.words.contains(&"static") {
            return Err("it is not static".into());
        }
        if method.code.is_empty() {
            return Err("it has no code, which `javap` prints only with `-c`".into());
        }
        let result = method.words.last().copied().filter(|&word| word != "void");
        let params = method.parameters.split(',').filter_map(type_of_parameter).collect_vec();
        if let ("main", None, [only]) = (method.name.as_str(), result, &params[..])
            && only.trim_start_matches("java.lang.").starts_with("String")
        {
            return Ok(Signature { is_main: true, descriptor: "[Ljava/lang/String;".into(), ..Signature::default() });
        }
        let typed = |java: &str| {
            let descriptor = descriptor(java).unwrap_or_default();
            let ty = described(&descriptor).ok_or_else(|| format!("`{java}` is not an int or an array of them"))?;
            Ok::<_, String>((ty, descriptor))
        };
        let (params, descriptor) = params.iter().map(|param| typed(param)).try_collect()?;
        Ok(Signature { params, returns: result.map(typed).transpose()?.map(|(ty, _)| ty), descriptor, is_main: false })
    }
}

/// `int[]` for `int[] a` or `int a[]`.
fn type_of_parameter(parameter: &str) -> Option<String> {
    let element = parameter.split([' ', '\t', '[']).find(|word| !word.is_empty())?;
    Some(element.to_owned() + &"[]".repeat(parameter.matches('[').count()))
}

/// `[I` for `int[]` or `int...`.
pub(super) fn descriptor(java: &str) -> Option<String> {
    let java = java.replace("...", "[]");
    let element = java.trim_end_matches("[]");
    let (_, letter) = INTS.iter().find(|(name, _)| *name == element)?;
    Some(format!("{}{letter}", "[".repeat((java.len() - element.len()) / 2)))
}

/// The type that a descriptor such as `[[I` stands for.
pub(super) fn described(descriptor: &str) -> Option<Type> {
    let element = descriptor.trim_start_matches('[');
    let rank = descriptor.len() - element.len();
    let known = rank <= limits::NESTING && INTS.iter().any(|(_, letter)| element.chars().eq([*letter]));
    known.then(|| (0..rank).fold(Type::Integer, |ty, _| ty.address()))
}

/// A type in Java's words.
pub(super) fn spelt(ty: Type) -> String {
    ty.pointee().map_or("int".into(), |element| spelt(element) + "[]")
}
