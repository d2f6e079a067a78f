import { result } from '@/api/client'

import { expect, test } from './support/fixtures'
import { button, copy, field, link, region } from './support/page'
import { addRecords, api, lookUp, unique } from './support/stack'

test('a site that keeps its DNS host is probed, proved, held for its certificate and checked @thorough', async ({
  page,
  request,
  originPort,
}) => {
  const dnsHost = process.env.SELVEDGE_TEST_DNS_HOST ?? ''
  test.skip(!dnsHost, 'Needs the scripted resolver that tests/browser/ provides')
  const domain = `${unique('partial')}.example.org`
  await page.goto('/add-site')
  await field(page, 'Domain').fill(domain)
  await page.getByRole('radio', { name: 'Keep my DNS host' }).check()
  await button(page, 'Continue').click()
  await page.waitForURL(/setup/)

  const params = { path: { zone_id: /zones\/(\w+)/.exec(page.url())?.[1] ?? '' } }
  const zone = await result(api.GET('/zones/{zone_id}', { params }))
  const settings = { origin_port: originPort, origin_tls_port: originPort }
  await addRecords(zone, { type: 'A', name: 'www', content: '127.0.0.1', proxied: true, settings })
  await result(api.PATCH('/zones/{zone_id}/settings/ssl', { params, body: { value: 'strict' } }))
  await result(api.PATCH('/zones/{zone_id}/ssl/universal/settings', { params, body: { enabled: false } }))

  await link(page, 'Continue').click()
  await expect(page.getByText('The site is set to Full (strict), which would fail.')).toBeVisible()
  await button(page, 'Use Flexible').click()
  await expect(page.getByText('Flexible is in use')).toBeVisible()

  await link(page, 'Continue').click()
  const proof = `${dnsHost}/${await copy(page, 'TXT record name')}`
  await expect(await request.put(proof, { data: await copy(page, 'TXT record value') })).toBeOK()
  await button(page, 'Check now').click()
  const [certificate, readiness] = [region(page, 'Certificate'), region(page, 'Readiness')]
  await expect(certificate).toContainText(`origin’s address for www.${domain}`)
  await expect(certificate).toContainText(`_acme-challenge.www.${domain}`)
  await expect(readiness).toContainText('Turn Universal SSL on')

  await result(api.PATCH('/zones/{zone_id}/ssl/universal/settings', { params, body: { enabled: true } }))
  await expect(certificate).toContainText('On every edge')
  await expect(readiness).toContainText('Every edge has a certificate for every proxied name.')
  const hosts = region(page, 'Point your hosts here')
  const target = await hosts.getByRole('group', { name: 'CNAME record value' }).locator('pre').innerText()
  expect(await lookUp(target)).toContain('127.0.0.1')
})
