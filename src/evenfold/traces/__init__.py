"""From a monitor's samples to measures: cleaning, baseline, events and variability."""
