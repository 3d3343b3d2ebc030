// Zoom and search for the flame graph that holds this script. Names are only ever used as text.
(svg => {
  const left = 24, width = 912;
  const make = (space, name, parent) => parent.appendChild(document.createElementNS('http://www.w3.org/' + space, name));
  const frames = [...svg.querySelectorAll('.frame')].map(g => {
    const rect = g.firstChild, at = name => +rect.getAttribute(name);
    return {g, rect, x: at('x'), y: at('y'), w: at('width'), name: rect.textContent.replace(/: [^:]*$/, '')};
  });
  const zoom = to => frames.forEach(f => {
    const scale = width / to.w, from = Math.max(f.x, to.x), w = (Math.min(f.x + f.w, to.x + to.w) - from) * scale;
    f.g.style.display = w > 0.02 * scale ? '' : 'none';
    if (f.g.style.display) return;
    const x = left + (from - to.x) * scale, room = Math.floor((w - 6) / 7);
    const text = f.g.querySelector('text') || make('2000/svg', 'text', f.g);
    const name = f.name.length > room ? f.name.replace(/^[^!]*!/, '') : f.name;
    f.rect.setAttribute('x', x);
    f.rect.setAttribute('width', w);
    text.setAttribute('x', x + 3);
    text.setAttribute('y', f.y + 12);
    text.textContent = name.length <= room ? name : room < 6 ? '' : '\u2026' + name.slice(1 - room);
  });
  frames.forEach(f => {
    f.g.style.cursor = 'pointer';
    f.g.onclick = () => zoom(f);
  });
  const box = make('2000/svg', 'foreignObject', svg), found = make('2000/svg', 'text', svg);
  Object.entries({x: 716, y: 10, width: 222, height: 28}).forEach(pair => box.setAttribute(...pair));
  Object.entries({x: 936, y: 51, class: 'soft r found'}).forEach(pair => found.setAttribute(...pair));
  found.textContent = 'Click to zoom, and on "all" to go back';
  const input = Object.assign(make('1999/xhtml', 'input', box), {type: 'search', placeholder: 'Find a function', ariaLabel: 'Find a function'});
  input.style.width = '220px';
  input.oninput = () => {
    const word = input.value.toLowerCase(), hit = f => word && f.name.toLowerCase().includes(word);
    let covered = 0, end = 0;
    frames.forEach(f => f.g.style.opacity = !word || hit(f) ? '' : 0.3);
    for (const f of frames.filter(hit).sort((a, b) => a.x - b.x)) {
      covered += Math.max(f.x + f.w - Math.max(f.x, end), 0);
      end = Math.max(end, f.x + f.w);
    }
    found.textContent = word ? `${(100 * covered / width).toFixed(1)}% matches` : '';
  };
})(document.currentScript.closest('svg'));
