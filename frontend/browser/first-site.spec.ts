import { expect, test } from './support/fixtures'
import { button, copy, draftRecord, expectLive, field, heading, link, receipt, region, signIn } from './support/page'
import { api, lookUp, run, stack, unique, visit } from './support/stack'

test.describe('a newcomer', () => {
  test.use({ isSignedIn: false })

  test('signs in, adds a site and a proxied record, and every edge serves it', async ({ page, originPort }) => {
    const domain = `${unique('first')}.test`
    await page.goto('/')
    await signIn(page)
    await link(page, 'Add a site').click()
    await field(page, 'Domain').fill(`https://${domain}/`)
    await button(page, 'Continue').click()
    await expect(heading(page, 'No records yet')).toBeVisible()

    await draftRecord(page, 'A', { Name: 'www', 'IPv4 address': '127.0.0.1', 'Origin port': String(originPort) })
    await button(page, 'Save').click()
    await expectLive(page, 'Added A record www')
    for (const edge of stack.edges) {
      expect(await lookUp(`www.${domain}`, edge)).toContain('127.0.0.1')
      expect(await visit(`www.${domain}`, edge)).toBe(`Hello, www.${domain}`)
    }

    await link(page, 'Continue').click()
    await expect(page.getByText('Flexible is in use')).toBeVisible()
    await link(page, 'Continue').click()
    await expect(page.getByText(`${domain} is active`)).toBeVisible()
    expect(await run(await copy(page, 'curl command'))).toContain('HTTP/1.1 200')
    expect(await run(await copy(page, 'dig command'))).toMatch(/status: NOERROR[^]*IN\s+A\s+127\.0\.0\.1/)

    await link(page, 'Go to overview').click()
    await expect(region(page, 'Edges').getByText('Serving', { exact: true })).toHaveCount(stack.edges.length)
    await expect(region(page, 'Recent changes').getByRole('listitem').first()).toContainText(/www.*Live on/)
  })
})

test('a refused domain is explained beside its field', async ({ page, zone }) => {
  await page.goto('/add-site')
  await field(page, 'Domain').fill(zone.name)
  await button(page, 'Continue').click()
  await expect(field(page, 'Domain')).toHaveAccessibleDescription(/already/)
  await expect(field(page, 'Domain')).toBeFocused()
})

test('a site becomes active once its TXT proof is published, and moved when it is withdrawn @thorough', async ({
  page,
  request,
}) => {
  const dnsHost = process.env.SELVEDGE_TEST_DNS_HOST ?? ''
  test.skip(!dnsHost, 'Needs the scripted resolver that tests/browser/ provides')
  await page.goto('/add-site')
  await field(page, 'Domain').fill(`${unique('proof')}.example.org`)
  await button(page, 'Continue').click()
  await expect(receipt(page)).toContainText('not served until it is active')
  await link(page, 'Continue').click()
  await expect(page.getByText('no origin to probe')).toBeVisible()
  await link(page, 'Continue').click()
  await button(page, 'Check now').click()
  await expect(page.getByText('Not proved when checked')).toBeVisible()

  const name = await copy(page, 'TXT record name')
  const value = await copy(page, 'TXT record value')
  await expect(button(page, 'Check now')).toBeEnabled()
  await expect(await request.put(`${dnsHost}/${name}`, { data: value })).toBeOK()
  await button(page, 'Check now').click()
  await link(page, 'Go to overview').click()

  await expect(await request.put(`${dnsHost}/${name}`, { data: 'withdrawn' })).toBeOK()
  const zone_id = /zones\/(\w+)/.exec(page.url())?.[1] ?? ''
  const params = { path: { zone_id } }
  await api.PUT('/zones/{zone_id}/activation_check', { params })
  await expect.poll(async () => (await api.GET('/zones/{zone_id}', { params })).data?.result.status).toBe('moved')
  await page.reload()
  await expect(page.getByRole('alert')).toContainText('This site has moved away')
})
