/** What can be found inside a site's apps. A test holds this to the pages. */

import type { LinkProps } from '@tanstack/react-router'

import type { Permission } from '@/api/permissions'

interface SitePage {
  to: NonNullable<LinkProps['to']>
  /** Where it is, as shown beside each find. */
  trail: string
  needs: Permission
  /** The titles of its modules, each with other words that people have for it. */
  modules: Record<string, string>
}

export const sitePages: SitePage[] = [
  {
    to: '/zones/$zoneId',
    trail: 'Overview',
    needs: 'zone:edit',
    modules: {
      'Pause the proxy': 'disable',
      'DNS setup': 'partial cname full',
      'Move to another organization': 'transfer',
      'Delete this site': 'remove zone',
    },
  },
  { to: '/zones/$zoneId/analytics/tail', trail: 'Analytics › Live tail', needs: 'analytics:read', modules: {} },
  {
    to: '/zones/$zoneId/analytics/privacy',
    trail: 'Analytics › Privacy',
    needs: 'zone_settings:read',
    modules: { 'Visitors’ addresses': 'ip truncate anonymize gdpr' },
  },
  { to: '/zones/$zoneId/dns', trail: 'DNS', needs: 'dns_records:read', modules: { DNSSEC: 'ds signing' } },
  {
    to: '/zones/$zoneId/ssl-tls',
    trail: 'SSL/TLS',
    needs: 'ssl:read',
    modules: { 'Encryption mode': 'flexible full strict', 'What your origins support': 'probe https' },
  },
  {
    to: '/zones/$zoneId/ssl-tls/edge-certificates',
    trail: 'SSL/TLS › Edge certificates',
    needs: 'ssl:read',
    modules: {
      'Managed certificates': 'order acme',
      'Custom certificates': 'upload',
      'Universal SSL': '',
      'Always use HTTPS': 'redirect force',
      'HTTP Strict Transport Security (HSTS)': 'preload',
      'Minimum TLS version': '',
      'TLS 1.3': '',
      'HTTP/2': 'http2 h2',
      'Cipher suites': 'ciphers',
    },
  },
  {
    to: '/zones/$zoneId/ssl-tls/origin',
    trail: 'SSL/TLS › Origin server',
    needs: 'ssl:read',
    modules: {
      'Origin certificates': 'ca',
      'Authenticated origin pulls': 'mtls',
      'Origin pulls by host': 'mtls',
      'Your own pull certificate': 'upload',
    },
  },
  {
    to: '/zones/$zoneId/ssl-tls/client-certificates',
    trail: 'SSL/TLS › Client certificates',
    needs: 'ssl:read',
    modules: { 'Hosts that ask for one': 'mtls mutual' },
  },
  {
    to: '/zones/$zoneId/firewall/settings',
    trail: 'Firewall › Settings',
    needs: 'waf:read',
    modules: {
      'Under Attack mode': 'ddos',
      'Security level': '',
      'Exempt paths': 'challenge',
      'Challenge passage': 'ttl',
      'Privacy Pass': '',
      'Trusted proxies': 'forwarded real ip',
      'URL normalization': '',
      'Request sampling': 'replay',
    },
  },
  { to: '/zones/$zoneId/firewall/custom-rules', trail: 'Firewall › Custom rules', needs: 'waf:read', modules: {} },
  { to: '/zones/$zoneId/firewall/rate-limits', trail: 'Firewall › Rate limits', needs: 'waf:read', modules: {} },
  {
    to: '/zones/$zoneId/firewall/managed-rules',
    trail: 'Firewall › Managed rules',
    needs: 'waf:read',
    modules: { 'Work budget': 'owasp waf' },
  },
  {
    to: '/zones/$zoneId/firewall/access-rules',
    trail: 'Firewall › Access rules',
    needs: 'waf:read',
    modules: { 'IP access rules': 'block ban allow country' },
  },
  { to: '/zones/$zoneId/firewall/trace', trail: 'Firewall › Trace', needs: 'waf:edit', modules: {} },
  {
    to: '/zones/$zoneId/caching',
    trail: 'Caching',
    needs: 'cache_purge:edit',
    modules: { 'Purge the cache': 'clear' },
  },
  {
    to: '/zones/$zoneId/caching',
    trail: 'Caching',
    needs: 'cache_settings:read',
    modules: { 'Development mode': 'bypass cache', 'Caching level': 'query string', 'Browser cache TTL': '' },
  },
  { to: '/zones/$zoneId/caching/rules', trail: 'Caching › Cache rules', needs: 'cache_settings:read', modules: {} },
  { to: '/zones/$zoneId/rules', trail: 'Rules › Redirects', needs: 'redirects:read', modules: {} },
  { to: '/zones/$zoneId/rules/page-rules', trail: 'Rules › Page rules', needs: 'page_rules:read', modules: {} },
  { to: '/zones/$zoneId/rules/rewrites', trail: 'Rules › URL rewrites', needs: 'transforms:read', modules: {} },
  {
    to: '/zones/$zoneId/rules/request-headers',
    trail: 'Rules › Request headers',
    needs: 'transforms:read',
    modules: {},
  },
  {
    to: '/zones/$zoneId/rules/response-headers',
    trail: 'Rules › Response headers',
    needs: 'transforms:read',
    modules: {},
  },
  {
    to: '/zones/$zoneId/delivery',
    trail: 'Delivery',
    needs: 'zone_settings:read',
    modules: {
      Compression: 'gzip zstd',
      Brotli: '',
      'Automatic HTTPS rewrites': 'mixed content',
      IPv6: '',
      'Pseudo IPv4': '',
    },
  },
  {
    to: '/zones/$zoneId/delivery',
    trail: 'Delivery',
    needs: 'custom_pages:read',
    modules: { Maintenance: 'offline', 'Error pages': 'custom' },
  },
  { to: '/zones/$zoneId/traffic', trail: 'Traffic › Load balancers', needs: 'load_balancers:read', modules: {} },
  { to: '/zones/$zoneId/traffic/pools', trail: 'Traffic › Pools', needs: 'pools:read', modules: {} },
  { to: '/zones/$zoneId/traffic/monitors', trail: 'Traffic › Monitors', needs: 'pools:read', modules: {} },
  { to: '/zones/$zoneId/traffic/spectrum', trail: 'Traffic › Spectrum', needs: 'spectrum:read', modules: {} },
]
