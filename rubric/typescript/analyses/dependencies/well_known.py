"""Packages that are known to exist."""

from rubric.facts.spelling import is_one_typo

_NAMES = """
@anthropic-ai/sdk @apollo/client @aws-sdk/client-s3 @babel/core @biomejs/biome @emotion/react
@eslint/js @modelcontextprotocol/sdk @mui/material @nestjs/common @nestjs/core @octokit/rest
@playwright/test @prisma/client @reduxjs/toolkit @sentry/node @supabase/supabase-js
@tanstack/react-query @testing-library/jest-dom @testing-library/react @testing-library/user-event
acorn adm-zip ajv archiver argon2 async async-retry autoprefixer ava axios axios-retry bcrypt
bcryptjs better-sqlite3 big.js bluebird body-parser bottleneck boxen bullmq camelcase chai chalk
chart.js cheerio chokidar class-transformer class-validator classnames clsx color colors commander
compression concurrently cookie cookie-parser core-js cors cron cross-env cross-spawn crypto-js
csv-parse csv-parser csv-stringify cypress d3 date-fns dayjs debug decimal.js deepmerge diff
dompurify dotenv drizzle-orm ejs electron esbuild escape-html eslint eventemitter3 execa express
express-rate-limit express-session express-validator fast-check fast-deep-equal fast-glob
fast-xml-parser fastify firebase form-data framer-motion fs-extra fuse.js glob globals globby got
graphql gray-matter handlebars helmet highlight.js hono husky i18next iconv-lite ignore immer
inquirer ioredis jest joi jose jotai jquery js-yaml jsdom json5 jsonwebtoken jszip kleur knex koa ky
kysely lodash lodash-es lru-cache lucide-react luxon markdown-it marked micromatch mime mime-types
minimatch minimist mkdirp mobx mocha moment mongodb mongoose morgan ms msw multer mustache mysql
mysql2 nanoid next nock node-cron node-fetch nodemailer nodemon nunjucks nuxt open openai ora
p-limit p-map p-queue p-retry p-timeout papaparse passport pg picocolors picomatch pino playwright
pluralize postcss postgres preact prettier prisma prompts prop-types puppeteer qs ramda react
react-dom react-hook-form react-redux react-router react-router-dom recharts redis redux
reflect-metadata request retry rimraf rollup rxjs sanitize-html sass semver sequelize sharp sinon
slugify socket.io socket.io-client sqlite sqlite3 string-width strip-ansi stripe styled-components
superagent supertest svelte swr tailwind-merge tailwindcss tar three tmp ts-jest ts-node tslib tsup
tsx type-fest typeorm typescript typescript-eslint underscore undici uuid valibot validator vite
vitest vue vue-router webpack which winston ws xml2js yaml yargs yup zod zustand
"""
WELL_KNOWN = frozenset(_NAMES.split())


def resembled(name: str) -> str | None:
    """Return a well-known name that is one typo from this one. Short names do not count."""
    known = (x for x in _NAMES.split() if len(x) > 4 and name not in WELL_KNOWN)
    return next((x for x in known if is_one_typo(name, x)), None)
