// The edge, not the origin, adds CF-Ray to every response.
fetch('/', { method: 'HEAD', cache: 'no-store' }).then((response) => {
  const ray = response.headers.get('CF-Ray')
  if (ray) document.getElementById('receipt').textContent = `Request ${ray}`
})
