//! Writes an ONNX model: the few messages of onnx.proto that a graph needs, with its field numbers.

use crate::Result;
use crate::error::OrModelError;
use prost::Message;
use std::fs::File;
use std::io::Write;
use std::path::Path;

#[derive(Clone, Copy)]
pub(super) enum Element {
    Float = 1,
    Byte = 2,
    SignedByte = 3,
    Integer = 6,
    Long = 7,
    Half = 10,
}

#[derive(Message)]
struct Model {
    #[prost(int64, tag = "1")]
    ir_version: i64,
    #[prost(message, tag = "7")]
    graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    opset_import: Vec<OperatorSet>,
}

#[derive(Message)]
struct OperatorSet {
    #[prost(string, tag = "1")]
    domain: String,
    #[prost(int64, tag = "2")]
    version: i64,
}

#[derive(Message)]
struct Graph {
    #[prost(message, repeated, tag = "1")]
    node: Vec<Node>,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(message, repeated, tag = "5")]
    initializer: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    input: Vec<Value>,
    #[prost(message, repeated, tag = "12")]
    output: Vec<Value>,
}

#[derive(Message)]
struct Node {
    #[prost(string, repeated, tag = "1")]
    input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    output: Vec<String>,
    #[prost(string, tag = "4")]
    op_type: String,
    #[prost(message, repeated, tag = "5")]
    attribute: Vec<Attribute>,
    #[prost(string, tag = "7")]
    domain: String,
}

#[derive(Message)]
struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(float, optional, tag = "2")]
    float: Option<f32>,
    #[prost(int64, optional, tag = "3")]
    integer: Option<i64>,
    #[prost(int64, repeated, tag = "8")]
    integers: Vec<i64>,
    /// 1 for a float, 2 for an integer and 7 for integers.
    #[prost(int32, tag = "20")]
    kind: i32,
}

#[derive(Message)]
struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    data_type: i32,
    #[prost(string, tag = "8")]
    name: String,
    #[prost(bytes = "vec", tag = "9")]
    raw_data: Vec<u8>,
    #[prost(message, repeated, tag = "13")]
    external_data: Vec<Entry>,
    #[prost(int32, tag = "14")]
    data_location: i32,
}

#[derive(Message)]
struct Entry {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(string, tag = "2")]
    value: String,
}

#[derive(Message)]
struct Value {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, tag = "2")]
    kind: Option<Type>,
}

#[derive(Message)]
struct Type {
    #[prost(message, tag = "1")]
    tensor_type: Option<TensorType>,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    elem_type: i32,
}

const TASK: &str = "write the model";
const WEIGHTS: &str = "weights.bin";
const MICROSOFT: &str = "com.microsoft";
const PAGE: usize = 4096;

/// Large tensors go straight to a file beside the graph, which the runtime maps.
pub(super) struct Builder {
    graph: Graph,
    weights: File,
    written: usize,
}

fn value(name: &str, element: Element) -> Value {
    Value { name: name.into(), kind: Some(Type { tensor_type: Some(TensorType { elem_type: element as i32 }) }) }
}

impl Builder {
    pub fn new(folder: &Path) -> Result<Self> {
        let graph = Graph { name: "storyworld".into(), ..Graph::default() };
        Ok(Self { graph, weights: File::create(folder.join(WEIGHTS)).or_could_not(TASK)?, written: 0 })
    }

    pub fn input(&mut self, name: &str, element: Element) -> String {
        self.graph.input.push(value(name, element));
        name.into()
    }

    pub fn constant(&mut self, element: Element, shape: &[usize], bytes: &[u8]) -> Result<String> {
        let name = format!("c{}", self.graph.initializer.len());
        let dims = shape.iter().map(|&size| size as i64).collect();
        let mut tensor = Tensor { dims, data_type: element as i32, name: name.clone(), ..Tensor::default() };
        if bytes.len() <= 4 * PAGE {
            tensor.raw_data = bytes.to_vec();
        } else {
            let entries = [
                ("location", WEIGHTS.to_owned()),
                ("offset", self.written.to_string()),
                ("length", bytes.len().to_string()),
            ];
            tensor.external_data = entries.map(|(key, value)| Entry { key: key.into(), value }).into();
            tensor.data_location = 1;
            let padding = vec![0; bytes.len().next_multiple_of(PAGE) - bytes.len()];
            self.weights.write_all(bytes).and_then(|()| self.weights.write_all(&padding)).or_could_not(TASK)?;
            self.written += bytes.len() + padding.len();
        }
        self.graph.initializer.push(tensor);
        Ok(name)
    }

    /// Adds an operator and returns its output. One that starts `ms.` is ONNX Runtime's own.
    pub fn node(&mut self, operator: &str, inputs: &[&str], integers: &[(&str, i64)]) -> String {
        let output = format!("n{}", self.graph.node.len());
        let (domain, operator) = operator.strip_prefix("ms.").map_or(("", operator), |own| (MICROSOFT, own));
        self.graph.node.push(Node {
            input: inputs.iter().map(|&input| input.into()).collect(),
            output: vec![output.clone()],
            op_type: operator.into(),
            attribute: integers
                .iter()
                .map(|&(name, integer)| Attribute {
                    name: name.into(),
                    integer: Some(integer),
                    kind: 2,
                    ..Attribute::default()
                })
                .collect(),
            domain: domain.into(),
        });
        output
    }

    /// Gives the last operator one more output, which is also an output of the model.
    pub fn also_give(&mut self, name: &str) {
        self.last().output.push(name.into());
        self.graph.output.push(value(name, Element::Float));
    }

    /// Cuts the second axis into parts of the given `sizes`.
    pub fn split(&mut self, input: &str, sizes: &str, parts: usize) -> Vec<String> {
        let name = self.node("Split", &[input, sizes], &[("axis", 1)]);
        self.last().output = (0..parts).map(|part| format!("{name}_{part}")).collect();
        self.last().output.clone()
    }

    pub fn transpose(&mut self, input: &str, order: &[i64]) -> String {
        let output = self.node("Transpose", &[input], &[]);
        self.add(Attribute { name: "perm".into(), integers: order.into(), kind: 7, ..Attribute::default() });
        output
    }

    /// A setting of the last operator.
    pub fn set(&mut self, name: &str, value: f32) {
        self.add(Attribute { name: name.into(), float: Some(value), kind: 1, ..Attribute::default() });
    }

    fn add(&mut self, attribute: Attribute) {
        self.last().attribute.push(attribute);
    }

    fn last(&mut self) -> &mut Node {
        self.graph.node.last_mut().expect("an operator comes before its settings")
    }

    /// These outputs come before any others.
    pub fn finish(mut self, outputs: &[&str], path: &Path) -> Result<()> {
        self.graph.output.splice(..0, outputs.iter().map(|output| value(output, Element::Float)));
        let opset_import =
            [("", 21), (MICROSOFT, 1)].map(|(domain, version)| OperatorSet { domain: domain.into(), version }).into();
        std::fs::write(path, Model { ir_version: 10, graph: Some(self.graph), opset_import }.encode_to_vec())
            .or_could_not(TASK)
    }
}
