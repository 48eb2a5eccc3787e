#!/usr/bin/env bash
# `npm run test:versions [gitea] [node] [npm]`: the runs behind docs/reference/versions.md. By default, all three.
set -euo pipefail
cd "$(dirname "$0")/.."

GITEAS=(1.25.4 1.25.5)
NODE_LTS=26
NODE_OF_IMAGE=24
NPM=12
MAIN_STORY=(test/stories/main-story -t "embedded Postgres holding")

cache=${FORGEHAND_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/forgehand}/versions

fail() {
  echo "$*" >&2
  exit 1
}

# Installs a package of conda-forge into the cache, unless an earlier install finished.
fetch() {
  local prefix=$cache/$1-$2
  [[ -f $prefix/.complete ]] && return
  rm -rf "$prefix"
  timeout 600 micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$1=$2"
  touch "$prefix/.complete"
}

on_gitea() {
  for version in "${GITEAS[@]}"; do
    fetch gitea "$version"
    printf '\n== Gitea %s, Node %s\n' "$version" "$(node --version)"
    FORGEHAND_GITEA=$cache/gitea-$version/bin/gitea node scripts/test.mjs test/forge/contract/gitea.test.ts -t '^Gitea'
  done
}

on_node() {
  for version in "$NODE_OF_IMAGE" "$NODE_LTS"; do
    fetch nodejs "$version"
    local bin=$cache/nodejs-$version/bin
    printf '\n== Node %s\n' "$("$bin/node" --version)"
    PATH=$bin:$PATH node scripts/test.mjs "${MAIN_STORY[@]}"
  done
}

on_npm() {
  fetch nodejs "$NODE_LTS"
  local PATH=$cache/npm/node_modules/.bin:$cache/nodejs-$NODE_LTS/bin:$PATH
  npm install --prefix "$cache/npm" --no-audit --no-fund "npm@$NPM"
  hash -r
  printf '\n== npm %s, Node %s\n' "$(npm --version)" "$(node --version)"
  npm run test:packaging
}

(($# > 0)) || set -- gitea node npm
for part; do
  [[ $part =~ ^(gitea|node|npm)$ ]] || fail "There is no part named $part. Give gitea, node or npm, or nothing for all three."
done
command -v micromamba >/dev/null || fail "Install micromamba. This script takes Gitea and Node from conda-forge with it."
for part; do "on_$part"; done
