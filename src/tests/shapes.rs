//! The benchmark's generated specs.

#[path = "../../benches/shapes.rs"]
mod generators;

use clap::ValueEnum;

use crate::lang::spec::{DefinitionKind, Spec};
use generators::Shape;

#[test]
fn each_shape_is_a_valid_spec_that_uses_all_its_causes_and_depends_only_on_the_seed() {
    for (shape, size) in Shape::value_variants().iter().flat_map(|&shape| [4, 11, 601].map(|size| (shape, size))) {
        let text = shape.spec(size, 1);
        let spec = Spec::parse("shape", &text).unwrap_or_else(|errors| panic!("{shape} {size}: {errors}"));
        let used = spec.find_fanin_cone(spec.list_result_roots());
        let causes = spec
            .definitions
            .iter()
            .filter(|definition| definition.kind == DefinitionKind::Cause && used[definition.root.index()]);
        assert_eq!(causes.count(), size, "{shape}");
        assert!(text == shape.spec(size, 1) && text != shape.spec(size, 2));
    }
}
