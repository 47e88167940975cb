// Draws the widget that the address names after its `?`.

import { registerRichText } from "@lexical/rich-text";
import "@shoelace-style/shoelace/dist/components/checkbox/checkbox.js";
import "@shoelace-style/shoelace/dist/components/input/input.js";
import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";
import "@shoelace-style/shoelace/dist/components/switch/switch.js";
import "@shoelace-style/shoelace/dist/themes/light.css";
import { basicSetup, EditorView as CodeMirror } from "codemirror";
import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";
import { baseKeymap } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView as ProseMirror } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";
import Quill from "quill";
import "quill/dist/quill.snow.css";
import Sortable from "sortablejs";
import { createApp, reactive, watchEffect } from "vue/dist/vue.esm-bundler.js";
import { reactWidgets } from "./react.jsx";
import { place, tell, towns } from "./shared.js";

const widgets = {
  ...reactWidgets,

  vue() {
    const state = reactive({ name: "Old", size: "Small", agreed: false, note: "" });
    for (const key in state) watchEffect(() => tell(key, state[key]));
    const template = `<input aria-label="Name" v-model="name"><input aria-label="Note" v-model.lazy="note">
      <input aria-label="Agree" type="checkbox" v-model="agreed">
      <select aria-label="Size" v-model="size"><option>Small</option><option>Large</option></select>`;
    createApp({ data: () => state, template }).mount(place());
  },

  flatpickr() {
    const options = { defaultDate: "2031-04-09", onChange: (_, day) => tell("day", day) };
    flatpickr(place('<input aria-label="Arrival">').firstChild, options);
    flatpickr(place('<input aria-label="Departure">').firstChild, { ...options, allowInput: true });
  },

  shoelace() {
    const options = towns.map((town, at) => `<sl-option value="${at}">${town}</sl-option>`).join("");
    const form = place(`<sl-input name="name" label="Name" value="Old"></sl-input>
      <sl-select name="town" label="Town">${options}</sl-select>
      <sl-checkbox name="agreed">Agree</sl-checkbox><sl-switch name="lights">Lights</sl-switch>`);
    for (const kind of ["sl-input", "sl-change"]) {
      form.addEventListener(kind, ({ target }) => tell(target.name, target.checked ?? target.value));
    }
  },

  prosemirror() {
    const doc = schema.node("doc", null, schema.node("paragraph", null, schema.text("Old")));
    const view = new ProseMirror(place(), {
      state: EditorState.create({ doc, plugins: [keymap(baseKeymap)] }),
      attributes: { "aria-label": "Text" },
      dispatchTransaction(transaction) {
        view.updateState(view.state.apply(transaction));
        tell("text", view.state.doc.textBetween(0, view.state.doc.content.size, "\n", "\n"));
      },
    });
  },

  lexical() {
    const editor = createEditor();
    editor.setRootElement(place('<div contenteditable role="textbox" aria-label="Text"></div>').firstChild);
    registerRichText(editor);
    editor.update(() => $getRoot().append($createParagraphNode().append($createTextNode("Old"))));
    editor.registerTextContentListener((text) => tell("text", text.replaceAll("\n\n", "\n")));
  },

  quill() {
    const quill = new Quill(place("<p>Old</p>"), { theme: "snow" });
    quill.root.ariaLabel = "Text";
    quill.on("text-change", () => tell("text", quill.getText().trimEnd()));
  },

  codemirror() {
    const told = CodeMirror.updateListener.of(({ state, docChanged }) => docChanged && tell("text", state.doc));
    const label = CodeMirror.contentAttributes.of({ "aria-label": "Text" });
    new CodeMirror({ doc: "Old", extensions: [basicSetup, told, label], parent: place() });
  },

  sortable() {
    for (const forceFallback of [false, true]) {
      const names = forceFallback ? ["Red", "Green", "Blue"] : ["One", "Two", "Three"];
      const list = place(names.map((name) => `<div style="cursor: grab; padding: 12px">${name}</div>`).join(""));
      const onEnd = () => tell("order", [...list.children].map((row) => row.textContent));
      Sortable.create(list, { forceFallback, onEnd });
    }
  },
};

widgets[location.search.slice(1)]();
