// Each library reports its own state, which is what the tests believe.

import { Autocomplete, Checkbox, FormControlLabel, MenuItem, Slider, Switch, TextField } from "@mui/material";
import * as Dialog from "@radix-ui/react-dialog";
import * as Radix from "@radix-ui/react-select";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import Select from "react-select";
import AsyncSelect from "react-select/async";
import { place, tell, towns } from "./shared.js";

function useTold(name, first) {
  const [value, set] = useState(first);
  useEffect(() => tell(name, value), [name, value]);
  return [value, set];
}

function Plain() {
  const [name, setName] = useTold("name", "Old");
  const [size, setSize] = useTold("size", "Small");
  const [agreed, setAgreed] = useTold("agreed", false);
  const [day, setDay] = useTold("day", "");
  return (
    <form>
      <input aria-label="Name" value={name} onChange={(event) => setName(event.target.value)} />
      <input aria-label="Frozen" value="Ice" onChange={() => {}} />
      <input aria-label="Day" type="date" value={day} onChange={(event) => setDay(event.target.value)} />
      <input aria-label="Agree" type="checkbox" checked={agreed} onChange={() => setAgreed(!agreed)} />
      <select aria-label="Size" value={size} onChange={(event) => setSize(event.target.value)}>
        <option>Small</option>
        <option>Large</option>
      </select>
    </form>
  );
}

function Material() {
  const [name, setName] = useTold("name", "");
  const [town, setTown] = useTold("town", "");
  const [port, setPort] = useTold("port", null);
  const [agreed, setAgreed] = useTold("agreed", false);
  const [lights, setLights] = useTold("lights", false);
  const [volume, setVolume] = useTold("volume", 10);
  return (
    <div style={{ display: "grid", gap: 16, width: 300 }}>
      <TextField label="Name" value={name} onChange={(event) => setName(event.target.value)} />
      <TextField select label="Town" value={town} onChange={(event) => setTown(event.target.value)}>
        {towns.map((town) => (
          <MenuItem key={town} value={town}>
            {town}
          </MenuItem>
        ))}
      </TextField>
      <Autocomplete
        options={towns}
        value={port}
        onChange={(_, port) => setPort(port)}
        renderInput={(field) => <TextField {...field} label="Port" />}
      />
      <FormControlLabel label="Agree" control={<Checkbox checked={agreed} onChange={() => setAgreed(!agreed)} />} />
      <FormControlLabel label="Lights" control={<Switch checked={lights} onChange={() => setLights(!lights)} />} />
      <Slider aria-label="Volume" value={volume} onChange={(_, volume) => setVolume(volume)} />
    </div>
  );
}

function RadixDialog() {
  const [open, setOpen] = useTold("open", false);
  const [town, setTown] = useTold("town", "");
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger>Plan</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay style={{ position: "fixed", inset: 0, background: "#0005" }} />
        <Dialog.Content style={{ position: "fixed", inset: "30%", background: "white" }}>
          <Dialog.Title>Trip</Dialog.Title>
          <Dialog.Description>Where to?</Dialog.Description>
          <Radix.Root value={town} onValueChange={setTown}>
            <Radix.Trigger aria-label="Town">
              <Radix.Value placeholder="Anywhere" />
            </Radix.Trigger>
            <Radix.Portal>
              <Radix.Content style={{ background: "white" }}>
                <Radix.Viewport>
                  {towns.map((town) => (
                    <Radix.Item key={town} value={town}>
                      <Radix.ItemText>{town}</Radix.ItemText>
                    </Radix.Item>
                  ))}
                </Radix.Viewport>
              </Radix.Content>
            </Radix.Portal>
          </Radix.Root>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function ReactSelect() {
  const options = towns.map((label) => ({ label, value: label }));
  const search = async (text) => {
    await fetch("/report.js?delay_ms=200");
    return options.filter(({ label }) => label.startsWith(text));
  };
  const told = (name) => (chosen) => tell(name, [chosen].flat().map(({ value }) => value));
  return (
    <div style={{ display: "grid", gap: 16, width: 400 }}>
      <Select aria-label="Town" options={options} onChange={told("town")} />
      <Select aria-label="Stops" isMulti options={options} onChange={told("stops")} />
      <AsyncSelect aria-label="Port" loadOptions={search} onChange={told("port")} />
    </div>
  );
}

const drawn = (Widget) => () => createRoot(place()).render(<Widget />);
export const reactWidgets = {
  react: drawn(Plain),
  mui: drawn(Material),
  radix: drawn(RadixDialog),
  "react-select": drawn(ReactSelect),
};
