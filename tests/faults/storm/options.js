// For the commands long.js and soak.js.
export function refuse(message) {
  console.error(message);
  process.exit(2);
}

export function countOption(values, name, least = 1) {
  const count = Number(values[name]);
  const isValid = Number.isSafeInteger(count) && count >= least;
  return isValid ? count : refuse(`--${name} needs a whole number, at least ${least}`);
}
