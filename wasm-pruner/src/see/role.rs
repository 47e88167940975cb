//! What an element is: a control, a block of some kind, or neither.

use crate::dom::{Flat, Loose};
use lopper_protocol::page::{BlockKind, Role};
use web_sys::Element;

/// Matches what is a control whatever its style.
pub const CONTROLS: &str = "a[href],button,input,select,textarea,summary,[onclick],[contenteditable],\
    [role=button],[role=link],[role=checkbox],[role=radio],[role=switch],[role=tab],[role=option],\
    [role=menuitem],[role=treeitem],[role=combobox],[role=textbox]";

/// An element with the names of its attributes at hand, since asking the browser is what costs.
#[derive(Clone)]
pub struct Tag {
    pub element: Element,
    pub name: String,
    attributes: String,
}

impl Tag {
    pub fn of(element: &Element) -> Self {
        let attributes = element.get_attribute_names().join(" ").into();
        Self { element: element.clone(), name: element.local_name(), attributes }
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.split(' ').any(|name| name == attribute)
    }

    /// Vue marks every element of a component with `data-v-`.
    pub fn has_data(&self) -> bool {
        self.attributes.split(' ').any(|name| {
            name.starts_with("data-") && !name.starts_with("data-v-") && name != "data-testid"
        })
    }

    pub fn has_aria(&self) -> bool {
        self.attributes.contains("aria-")
    }

    /// The attribute's value; empty if there is none.
    pub fn get(&self, attribute: &str) -> String {
        if self.has(attribute) { self.element.attribute(attribute) } else { String::new() }
    }

    pub fn aria_role(&self) -> String {
        self.get("role").split_whitespace().next().unwrap_or_default().to_ascii_lowercase()
    }

    /// The `type` of an input; empty for other elements.
    pub fn input_type(&self) -> String {
        if self.name == "input" { self.element.string("type") } else { String::new() }
    }

    pub fn is_native_field(&self) -> bool {
        matches!(self.name.as_str(), "input" | "select" | "textarea")
    }

    pub fn is_editing_host(&self) -> bool {
        let editable = |element: &Element| element.flag("isContentEditable");
        (self.has("contenteditable") || self.name == "body")
            && editable(&self.element)
            && !self.element.parent_element().is_some_and(|up| self.name != "body" && editable(&up))
    }

    /// Whether an element of this kind shows inside it.
    pub fn shows(&self, selector: &str) -> bool {
        self.element.find_all(selector).iter().any(Flat::has_box)
    }

    /// The role that the markup gives a control.
    pub fn control_role(&self) -> Option<Role> {
        let aria = self.aria_role();
        if let Some(role) = Role::parse(&aria).filter(|&r| r.is_control() && r != Role::Generic) {
            // A custom list is only a frame around its options.
            let frame = role == Role::Listbox && self.name != "select";
            return (!frame).then_some(role);
        }
        match self.name.as_str() {
            "a" | "area" if self.has("href") => Some(Role::Link),
            "button" | "summary" => Some(Role::Button),
            "textarea" => Some(Role::Textbox),
            "select" if self.has("multiple") || self.element.number("size") > 1.0 => {
                Some(Role::Listbox)
            }
            "select" => Some(Role::Combobox),
            "input" => Some(match self.input_type().as_str() {
                "button" | "submit" | "reset" | "image" | "file" => Role::Button,
                "checkbox" => Role::Checkbox,
                "radio" => Role::Radio,
                "range" => Role::Slider,
                "number" => Role::Spinbutton,
                _ if self.has("list") => Role::Combobox,
                "search" => Role::Searchbox,
                _ => Role::Textbox,
            }),
            _ => self.is_editing_host().then_some(Role::Textbox),
        }
    }

    /// Whether attributes say that the element takes the pointer, though it has no role.
    pub fn has_handler(&self) -> bool {
        let handlers = [
            "onclick",
            "onmousedown",
            "ondblclick",
            "ng-click",
            "@click",
            "hx-get",
            "hx-post",
            "ondrop",
        ];
        self.attributes.split(' ').any(|name| handlers.contains(&name))
            || self.get("draggable") == "true"
            || (self.has_aria() && (self.has("aria-haspopup") || self.has("aria-sort")))
    }

    pub fn block_kind(&self) -> BlockKind {
        use BlockKind::*;
        match (self.aria_role().as_str(), self.name.as_str()) {
            ("heading", _) => Heading(self.get("aria-level").parse().unwrap_or(2)),
            ("dialog" | "alertdialog", _) | ("", "dialog") => Dialog,
            ("menu" | "listbox", _) => Menu,
            ("alert" | "status", _) => Alert,
            ("table" | "grid" | "treegrid", _) | ("", "table") => Table,
            ("row", _) | ("", "tr") => Row,
            ("cell" | "gridcell" | "rowheader", _) | ("", "td") => Cell,
            ("columnheader", _) | ("", "th") => HeaderCell,
            ("main", _) | (_, "main") => Main,
            ("navigation", _) | (_, "nav") => Navigation,
            ("banner", _) | (_, "header") => Banner,
            ("contentinfo", _) | (_, "footer") => Footer,
            ("complementary", _) | (_, "aside") => Aside,
            ("article", _) | (_, "article") => Article,
            ("form" | "search", _) | (_, "form") => Form,
            ("group" | "radiogroup", _) | (_, "fieldset") => Group,
            ("listitem", _) | (_, "li") => Item,
            (_, "ol") => OrderedList,
            ("list", _) | (_, "ul") => List,
            (_, "p") => Paragraph,
            (_, "pre") => Preformatted,
            (_, "blockquote") => Quote,
            (_, tag) => match tag.as_bytes() {
                [b'h', level @ b'1'..=b'6'] => Heading(level - b'0'),
                _ => Plain,
            },
        }
    }

    /// Equal for the rows or cards of one list, whatever classes mark a row as odd or chosen.
    pub fn shape(&self) -> u16 {
        let class = if matches!(self.name.as_str(), "tr" | "li") {
            String::new()
        } else {
            self.get("class")
        };
        let first = class.split_whitespace().next().unwrap_or_default();
        let bytes = self.name.bytes().chain(first.bytes().filter(|byte| !byte.is_ascii_digit()));
        bytes.fold(0u16, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
    }
}
