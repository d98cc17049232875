// Decides again as the sliders move, from the aggregates that sliders.py packed.
// A grid is a flat array of cells, with the actions of the first outcome first.
(() => {
  "use strict";

  const section = document.getElementById("sliders");
  if (!section) return;
  const data = JSON.parse(section.querySelector("script").textContent);
  const form = section.querySelector("form");
  const inputs = [...form.querySelectorAll("input")];
  const nActions = data.actions.length;
  const statedNotch = data.notches.indexOf(1);

  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const times = (grid, factors) => grid.map((value, cell) => value * factors[cell]);
  const ofAction = (grid, action) => grid.filter((_, cell) => cell % nActions === action);
  const leastAt = (values) => values.indexOf(Math.min(...values));

  // Money comes only for the cells with formulas. The others have a price.
  function ledgerOf(counts, amounts) {
    let next = 0;
    const money = data.prices.map((price, cell) =>
      price === null ? amounts[next++] : price * counts[cell],
    );
    return { counts: [...counts], money };
  }

  const statedLedger = () => ledgerOf(data.model.counts, data.model.money);

  // The stated ledger, with each bin moved to the action that is now expected to be cheapest.
  function binnedLedger(multiples) {
    const ledger = statedLedger();
    for (const bins of data.bins) {
      bins.gaps.forEach((gaps, bin) => {
        const expected = [...gaps];
        data.levers.forEach(({ action }, lever) => {
          expected[action] += (multiples[lever] - 1) * bins.shares[bin][lever];
        });
        const best = leastAt(expected);
        if (expected[best] === expected[bins.action]) return;
        const counts = data.prices.map((_, cell) => bins.counts[bin][Math.floor(cell / nActions)]);
        const own = ledgerOf(counts, bins.money[bin]);
        for (let start = 0; start < counts.length; start += nActions) {
          for (const key of ["counts", "money"]) {
            ledger[key][start + bins.action] -= own[key][start + bins.action];
            ledger[key][start + best] += own[key][start + best];
          }
        }
      });
    }
    return ledger;
  }

  // The ledger at the stated prices, and the words for how it was found.
  function decided(notches, multiples) {
    const moved = notches.flatMap((notch, lever) => (notch === statedNotch ? [] : [lever]));
    if (!moved.length) return [statedLedger(), "at the stated costs"];
    if (form.dataset.mode === "fixed") return [statedLedger(), "at the sliders' costs"];
    const exact = data.exact[moved.join()];
    if (!exact) return [binnedLedger(multiples), "approximate, as several sliders have moved"];
    const atNotches = (grids) => moved.reduce((inner, lever) => inner[notches[lever]], grids);
    return [ledgerOf(atNotches(exact.counts), atNotches(exact.money)), "at the sliders' costs"];
  }

  function factorsOf(multiples) {
    const factors = data.prices.map(() => 1);
    data.levers.forEach(({ action, outcomes }, lever) => {
      for (const outcome of outcomes) factors[outcome * nActions + action] = multiples[lever];
    });
    return factors;
  }

  // Under other costs, the best constant action may be another one.
  function baselineOf(factors, statedName) {
    if (!data.allowed.length || factors.every((factor) => factor === 1)) {
      return [sum(times(data.baseline, factors)) + data.fees.baseline, statedName];
    }
    const constants = times(data.constants, factors);
    const totals = data.allowed.map((action) => sum(ofAction(constants, action)));
    const best = leastAt(totals);
    return [totals[best], `always choosing ${data.actions[data.allowed[best]]}`];
  }

  function formatter(decimals, unit) {
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    const format = new Intl.NumberFormat("en-US", { ...digits, signDisplay: "negative" });
    return (amount) => `${format.format(amount)} ${unit}`.trimEnd();
  }

  const asCount = formatter(0, "");
  const asMean = formatter(data.decimals.mean, data.unit);
  const asTotal = formatter(data.decimals.total, data.unit);
  const statedBaseline = document.querySelector('[data-figure="baseline-name"]').textContent;

  function showCells(counts, money) {
    for (const element of document.querySelectorAll("#ledger .cell")) {
      const { outcome, action } = element.dataset;
      const matches = (_, cell) =>
        (outcome === undefined || Math.floor(cell / nActions) === Number(outcome)) &&
        (action === undefined || cell % nActions === Number(action));
      const count = sum(counts.filter(matches));
      element.classList.toggle("empty", count < 0.5);
      element.querySelector(".count").textContent = asCount(count);
      element.querySelector(".money").textContent = asTotal(sum(money.filter(matches)));
    }
  }

  function update() {
    const notches = inputs.map((input) => input.valueAsNumber);
    const multiples = notches.map((notch) => data.notches[notch]);
    const factors = factorsOf(multiples);
    const [ledger, basis] = decided(notches, multiples);
    // Rounded bins leave a little money behind in a cell that they have emptied.
    const money = times(ledger.money, factors).map((m, cell) => (ledger.counts[cell] ? m : 0));
    const cost = sum(money) + data.fees.model;
    const keptCost = sum(times(statedLedger().money, factors)) + data.fees.model;
    const [baseline, baselineName] = baselineOf(factors, statedBaseline);
    const figures = {
      basis,
      "baseline-name": baselineName,
      cost: asMean(cost / data.cases),
      baseline: asMean(baseline / data.cases),
      saving: asMean((baseline - cost) / data.cases),
      total: asTotal(baseline - cost),
      kept: asMean((baseline - keptCost) / data.cases),
    };
    for (const element of document.querySelectorAll("[data-figure]")) {
      element.textContent = figures[element.dataset.figure];
    }
    showCells(ledger.counts, money);
    inputs.forEach((input, lever) => {
      const reading = JSON.parse(input.dataset.readings)[notches[lever]];
      input.setAttribute("aria-valuetext", reading);
      input.previousElementSibling.textContent = reading;
    });
  }

  form.addEventListener("input", ({ target }) => {
    if (form.dataset.mode === "limited") {
      for (const input of inputs) if (input !== target) input.value = statedNotch;
    }
    update();
  });
  // The inputs go back only after this event.
  form.addEventListener("reset", () => setTimeout(update));
  update();
})();
