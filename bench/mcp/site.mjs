// A small shop for the flows. What a form sends comes back on its next page, so a flow can check it.
import { createServer } from 'node:http';

const kinds = ['kettle', 'toaster', 'blender', 'grinder', 'mixer', 'juicer'];
const colours = ['Red', 'Blue', 'Green', 'Black', 'White', 'Steel', 'Copper', 'Cream'];
const products = kinds.flatMap((kind) => colours.map((colour) => `${colour} ${kind}`));

/** @type {<T>(items: T[], write: (item: T, index: number) => string) => string} */
const each = (items, write) => items.map(write).join('');
/** @param {number} count */
const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);
/** @type {(label: string, name: string, type?: string) => string} */
const field = (label, name, type = 'text') => `<p><label>${label} <input name=${name} type=${type}></label>`;
/** @param {string} name */
const price = (name) => `${19 + products.indexOf(name)}.90 euros`;
/** @param {string} name */
const card = (name) => `<li><h3><a href="/product?name=${name}">${name}</a></h3><p>${price(name)}</p><button>Add to basket</button></li>`;

/** @type {Record<string, (query: Record<string, string>) => [title: string, body: string]>} */
const pages = {
  '/': () => ['New this week', `<ul>${each(products.filter((_, i) => i % 8 === 0), card)}</ul>`],
  '/search': ({ q }) => [`Results for ${q}`, `<ul>${each(products.filter((name) => name.includes(q)), card)}</ul>`],
  '/product': ({ name }) => [name, `<p>Price: ${price(name)}</p><ul><li>1.7 litres<li>Two years' warranty</ul><button>Add to basket</button>`],
  '/login': () => ['Your account', `<form action=/account>${field('Email', 'email', 'email')}${field('Password', 'password', 'password')}<button>Sign in</button></form>`],
  '/account': ({ email, password }) => [password === 'opensesame' ? `Hello, ${email}` : 'Wrong password', '<p>You have no new messages.</p>'],
  '/checkout': () => ['Checkout', `<form action=/thanks>${field('Full name', 'name')}${field('Street', 'street')}${field('Postcode', 'code')}${field('City', 'city')}
    <p><label>Country <select name=country>${each(['Austria', 'Belgium', 'Denmark', 'France', 'Germany', 'Italy'], (name) => `<option>${name}</option>`)}</select></label>
    ${field('Gift wrap', 'gift', 'checkbox')}<button>Place order</button></form>`],
  '/thanks': (query) => ['Thank you', `<p>Sending to ${Object.values(query).join(', ')}</p>`],
  '/orders': ({ page = '1' }) => [`Orders, page ${page}`, `<table><tr><th>Order<th>Item<th>Total<th>Status${each(upTo(12), (row) => {
    const number = (Number(page) - 1) * 12 + row;
    return `<tr><td><a href=#>No. ${1000 + number}</a><td>${products[number]}<td>${price(products[number])}<td>Delivered`;
  })}</table><a href="?page=${Number(page) + 1}">Next page</a>`],
  '/manual': () => ['Manual', each(upTo(40), (n) => `<h2>${n}. Caring for your ${products[n]}</h2><p>Unplug it and let it cool before you clean it. Wipe the outside
    with a damp cloth, and never put the base in water. ${n === 33 ? 'The fuse is rated at 13 amps.' : 'See the safety notes for more.'}</p>`)],
};

/** Serves the shop on a free loopback port. */
export function serveShop() {
  return createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://shop');
    const [title, body] = pages[pathname]?.(Object.fromEntries(searchParams)) ?? ['Not found', ''];
    response.setHeader('Content-Type', 'text/html; charset=utf-8');
    response.end(`<!doctype html><html lang=en><title>${title}</title><link rel=icon href="data:,">
      <header><nav><ul>${each(kinds, (kind) => `<li><a href="/search?q=${kind}">All ${kind}s</a>`)}</ul></nav>
      <form action=/search><input name=q aria-label="Search the shop"><button>Go</button></form></header>
      <main><h1>${title}</h1>${body}</main><footer>${each(['About', 'Delivery', 'Returns', 'Privacy'], (name) => `<a href=/${name}>${name}</a> `)}</footer>`);
  }).listen(0, '127.0.0.1');
}
