// Solves the puzzle of work.h. It has its own SHA-256 because crypto.subtle is missing over plain HTTP.
'use strict'

const ENDPOINTS = '/cdn-cgi/challenge-platform/'
const RELOADS_KEY = 'selvedge-challenge-reloads'
const MAX_RELOADS_A_MINUTE = 3

const main = document.querySelector('main')
const progress = main.querySelector('progress')
const button = main.querySelector('button')

// SHA-256's constants are the fractions of roots of the first primes.
const primes = []
for (let number = 2; primes.length < 64; number++) if (primes.every((prime) => number % prime)) primes.push(number)
const fraction = (root) => (root % 1) * 2 ** 32
const START = Int32Array.from(primes.slice(0, 8).map(Math.sqrt), fraction)
const ROUNDS = Int32Array.from(primes.map(Math.cbrt), fraction)
const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits))

// The first word of the hash of one padded block, which is the first 16 of the 64 words.
function hash(words) {
  for (let i = 16; i < 64; i++) {
    const early = words[i - 15]
    const late = words[i - 2]
    const mixed = (rotate(early, 7) ^ rotate(early, 18) ^ (early >>> 3)) + words[i - 16]
    words[i] = (rotate(late, 17) ^ rotate(late, 19) ^ (late >>> 10)) + words[i - 7] + mixed
  }
  // prettier-ignore
  let a = START[0], b = START[1], c = START[2], d = START[3], e = START[4], f = START[5], g = START[6], h = START[7]
  for (let i = 0; i < 64; i++) {
    const sum = (h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + ROUNDS[i] + words[i]) | 0
    const top = (sum + (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c))) | 0
    h = g
    g = f
    f = e
    e = (d + sum) | 0
    d = c
    c = b
    b = a
    a = top
  }
  return (a + START[0]) | 0
}

function findNext(words, bits) {
  do words[8]++
  while (Math.clz32(hash(words)) < bits)
  return words[8].toString(16).padStart(8, '0')
}

// Lets the page be drawn. Unlike a timer, a message is not slowed down in a background tab.
function breathe() {
  const channel = new MessageChannel()
  channel.port2.postMessage(null)
  return new Promise((resolve) => (channel.port1.onmessage = resolve))
}

async function solve({ puzzle, parts, bits }) {
  const words = new Int32Array(64)
  words.set(puzzle.match(/.{8}/g).map((word) => parseInt(word, 16)))
  words[9] = 1 << 31
  words[15] = 9 * 32
  let solution = puzzle
  for (let part = 1; part <= Number(parts); part++) {
    await breathe()
    solution += findNext(words, Number(bits))
    progress.value = part / Number(parts)
  }
  return solution
}

function say(message, label, action = () => location.reload()) {
  main.querySelector('[role=status]').textContent = message
  progress.hidden = Boolean(label)
  button.hidden = !label
  button.textContent = label
  button.onclick = action
}

// Reloading a form's answer would send it again, and as if from this site, so that is left to the visitor.
function stop(message) {
  if ('reloads' in main.dataset) say(message, 'Try again')
  else say(`${message} What you sent has not reached the site.`, 'Go back', () => history.back())
}

// A clearance can fail to stick, as when the visitor's address keeps changing.
function mayReload() {
  try {
    const times = JSON.parse(sessionStorage.getItem(RELOADS_KEY) || '[]').filter((time) => Date.now() - time < 60000)
    sessionStorage.setItem(RELOADS_KEY, JSON.stringify([...times, Date.now()]))
    return times.length < MAX_RELOADS_A_MINUTE
  } catch {
    return false
  }
}

async function pass() {
  if (!navigator.cookieEnabled) return stop('That needs a cookie. Please allow cookies for this site.')
  say('Solving the puzzle…', '')
  const answer = await fetch(`${location.origin}${ENDPOINTS}solution`, {
    method: 'POST',
    body: await solve(main.dataset),
  })
  if (answer.ok && !(await fetch(`${location.origin}${ENDPOINTS}clearance`)).ok)
    return stop('Your browser did not keep the cookie that lets you in. Please allow cookies for this site.')
  if (!('reloads' in main.dataset)) return stop(answer.ok ? 'Done. Please send it once more.' : 'That did not work.')
  if (!mayReload()) return stop('The site keeps asking. A VPN or proxy that changes your address can cause this.')
  say(answer.ok ? 'Done. Loading the site…' : 'Trying another puzzle…', '')
  location.reload()
}

pass().catch(() => stop('The site could not be reached.'))
