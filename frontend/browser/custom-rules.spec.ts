import { result } from '@/api/client'
import { CUSTOM } from '@/features/firewall/phases'

import { expect } from './support/fixtures'
import { button, choice, expectLive, field, link, receipt, region } from './support/page'
import { chooseFromMenu, condition, openRules, ruleRows, saveRule, setCondition, storedRules } from './support/rules'
import { api } from './support/stack'
import { newTeam, test as teamTest } from './support/team'
import { fateOf, knock, setRules, test } from './support/visitors'

const onPath = (path: string) => `http.request.uri.path eq "${path}"`

test('a rule is built, checked, tried and saved, and the edge obeys it', async ({ page, zone, host }) => {
  const odd = String.raw`say "hi" \ ) or (true`
  await openRules(page, zone, 'custom-rules')
  await link(page, 'Add rule').click()
  await field(page, 'Name').fill('No entry')
  await setCondition(condition(page, 1), 'Path', 'starts with', 'staff')
  await expect(condition(page, 1)).toContainText('A path begins with /')
  await field(condition(page, 1), 'Value').fill('/staff')
  await button(page, 'And').click()
  await expect(choice(condition(page, 2), 'Field')).toBeFocused()
  await setCondition(condition(page, 2), 'IP address', 'does not equal', '127.0.0.300')
  await expect(field(condition(page, 2), 'Value')).toHaveAttribute('aria-invalid', 'true')
  await field(condition(page, 2), 'Value').fill('127.0.0.7')
  await button(page, 'Or').click()
  await setCondition(condition(page, 3), 'Header', 'equals', odd)
  await field(condition(page, 3), 'Name').fill('X-Note')
  await page.getByRole('checkbox', { name: 'Send a response of my own' }).check()
  await page.getByRole('spinbutton', { name: 'Status' }).fill('418')
  await field(page, 'Body').fill('Staff only')
  await page.getByRole('radio', { name: 'Log' }).check()
  await page.getByRole('radio', { name: 'Block' }).check()
  await button(page, 'Replay recent requests').click()
  await expect(region(page, 'What if').getByRole('status').first()).toBeVisible()
  await saveRule(page, 'Added “No entry”')

  expect(await knock(host, '/staff/pay')).toEqual({ fate: 418, body: 'Staff only' })
  expect(await fateOf(host, '/staff/pay', { from: '127.0.0.7' })).toBe('served')
  expect(await fateOf(host, '/', { headers: { 'x-note': odd } })).toBe(418)
  expect(await fateOf(host, '/')).toBe('served')

  await link(page, 'No entry').click()
  await expect(field(condition(page, 3), 'Value')).toHaveValue(odd)
  await button(page, 'Cancel').click()
  await page.getByRole('switch', { name: 'Enable No entry' }).press('Space')
  await expectLive(page, 'Switched “No entry” off')
  expect(await fateOf(host, '/staff/pay')).toBe('served')

  await expect
    .poll(async () => {
      const params = { path: { zone_id: zone.id } }
      return (await result(api.GET('/zones/{zone_id}/security/hits', { params }))).rules[0]?.hits
    })
    .toBe(2)
  await page.reload()
  await expect(link(page, '2 hits')).toHaveAttribute('href', /firewall\?rule_id=/)
})

test('the text editor completes, points at a mistake and hands over to the builder @thorough', async ({
  page,
  zone,
}) => {
  await openRules(page, zone, 'custom-rules?edit=new&action=log&description=From+an+event&expression=ssl')
  await expect(page.getByRole('radio', { name: 'Log' })).toBeChecked()
  await button(page, 'Edit as text').click()
  const editor = field(page, 'Expression')
  await expect(editor).toBeFocused()
  await page.keyboard.type(' and http.user_a')
  await page.getByRole('option', { name: 'http.user_agent' }).click()
  await page.keyboard.type(' contains 5')
  await expect(page.getByText(/^Line 1, column \d+: /)).toBeVisible()
  await button(page, 'Save').click()
  await expect(editor).toBeFocused()
  await expect(editor).toHaveText('ssl and http.user_agent contains 5')

  await editor.fill('lower(http.host) eq "a"')
  await button(page, 'Use the builder').click()
  await expect(page.getByText('more than the builder can show')).toBeVisible()
  await editor.fill('not (http.user_agent ~ "\\d+\\"")')
  await button(page, 'Use the builder').click()
  await expect(choice(condition(page, 1), 'Operator')).toHaveValue('does not match regex')
  await field(condition(page, 1), 'Value').press('End')
  await page.keyboard.type('$')

  await link(page, 'DNS').click()
  await button(page.getByRole('dialog', { name: 'Discard your changes?' }), 'Cancel').click()
  await saveRule(page, 'Added “From an event”')
  expect(await storedRules(zone, CUSTOM)).toMatchObject([
    { action: 'log', expression: String.raw`not http.user_agent matches r#"\d+"$"#` },
  ])
})

test('rules are moved, copied and deleted, and their order decides @thorough', async ({ page, zone, host }) => {
  await setRules(
    zone,
    CUSTOM,
    { description: 'Door', expression: onPath('/door'), action: 'block', ref: 'door' },
    { description: 'Watch', expression: 'true', action: 'log' },
    {
      description: 'Key',
      expression: 'ip.src eq 127.0.0.7',
      action: 'skip',
      action_parameters: { ruleset: 'current' },
    },
  )
  const expectOrder = (...names: string[]) => expect(ruleRows(page)).toContainText(names)
  const grip = (name: string) => page.getByRole('button', { name: `Move ${name} from place` })
  await openRules(page, zone, 'custom-rules')
  await grip('Door').focus()
  for (const place of [2, 3]) {
    await page.keyboard.press('ArrowDown')
    await expect(button(page, `Move Door from place ${place}`)).toBeFocused()
    await expect(page.getByRole('list', { name: 'Custom rules' })).toHaveAttribute('aria-busy', 'false')
  }
  await expectLive(page, 'Moved “Door” to place 3')
  expect(await fateOf(host, '/door', { from: '127.0.0.7' })).toBe('served')
  await grip('Door').dragTo(ruleRows(page).first())
  await expectLive(page, 'Moved “Door” to place 1')
  expect(await fateOf(host, '/door', { from: '127.0.0.7' })).toBe('blocked')

  await chooseFromMenu(page, 'Door', 'Duplicate')
  await saveRule(page, 'Added “Copy of Door”')
  await expectOrder('Door', 'Copy of Door', 'Watch', 'Key')
  await chooseFromMenu(page, 'Watch', 'Delete')
  await button(page, 'Delete rule').click()
  await expectLive(page, 'Deleted “Watch”')
  await expect(ruleRows(page)).toHaveCount(3)
})

test('an edit keeps what the form does not show, and overwrites nobody unasked', async ({ page, zone }) => {
  const rule = {
    ref: 'from_terraform',
    description: 'Partner',
    expression: '(ip.src == 127.0.0.7)  &&\n!ssl',
    action: 'skip',
    action_parameters: { products: ['uaBlock' as const, 'waf' as const] },
    logging: { enabled: false },
  }
  await setRules(zone, CUSTOM, rule)
  await openRules(page, zone, 'custom-rules')
  await link(page, 'Partner').click()
  await expect(page.getByRole('checkbox', { name: 'All managed rules' })).toBeChecked()
  await field(page, 'Name').fill('Our partner')
  await setRules(zone, CUSTOM, { ...rule, description: 'Theirs' })
  await button(page, 'Save').click()
  await expect(page.getByRole('alert')).toContainText('Somebody has changed this rule')
  expect(await storedRules(zone, CUSTOM)).toMatchObject([{ description: 'Theirs' }])
  await saveRule(page, 'Saved “Our partner”')
  expect(await storedRules(zone, CUSTOM)).toMatchObject([{ ...rule, description: 'Our partner' }])
})

test('an organization’s rules and the operator’s reach the site @thorough', async ({ page, zone, host }) => {
  for (const [address, path] of [
    [`/organizations/${zone.account.id}/firewall`, '/ours'],
    ['/operator/firewall', '/everyones'],
  ] as const) {
    const draft = { edit: 'new', description: zone.name, expression: `http.host eq "${host}" and ${onPath(path)}` }
    await page.goto(`${address}?${new URLSearchParams(draft).toString()}`)
    await expect(field(condition(page, 2), 'Value')).toHaveValue(path)
    await button(page, 'Save').click()
    await expect(receipt(page)).toContainText(/Live on (\d) of \1 edges?/)
    expect(await fateOf(host, path)).toBe('blocked')
    await chooseFromMenu(page, zone.name, 'Delete')
    await button(page, 'Delete rule').click()
    await expect(receipt(page).filter({ hasText: 'Deleted' })).toContainText(/Live on (\d) of \1 edges?/)
    expect(await fateOf(host, path)).toBe('served')
  }
})

teamTest(
  'a member who may only read sees the rules, and no way to change them @thorough',
  async ({ page, otherPage }) => {
    const team = await newTeam(otherPage)
    const zone = await team.addZone()
    await result(
      team.api.PUT('/zones/{zone_id}/rulesets/phases/{phase}/entrypoint', {
        params: { path: { zone_id: zone.id, phase: CUSTOM } },
        body: { rules: [{ description: 'Door', expression: onPath('/door'), action: 'block' }] },
      }),
    )
    await team.addRole('Watcher', 'waf:read')
    await team.admit(page, ['Watcher'])
    await openRules(page, zone, 'custom-rules')
    await expect(page.getByRole('switch', { name: 'Enable Door' })).toBeDisabled()
    await expect(link(page, 'Add rule').or(button(page, 'Actions for Door'))).toHaveCount(0)
    await link(page, 'Door').click()
    await expect(page.getByRole('group', { name: 'Expression as text' })).toHaveText(onPath('/door'))
    await expect(field(page, 'Name')).toBeDisabled()
    await expect(button(page, 'Save')).toBeHidden()
    await link(page, 'Managed rules').click()
    await expect(region(page, 'OWASP Core Ruleset')).toContainText('Let it log first')
    await expect(button(page, 'Start logging')).toHaveCount(0)
    await expect(choice(page, 'Work budget verdict')).toBeDisabled()
  },
)
