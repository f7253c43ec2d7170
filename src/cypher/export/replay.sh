
# Usage: replay.sh bolt://HOST:PORT | redis://HOST:PORT
# It prints the store's answer, and then the expected one. The clients read a login from NEO4J_USERNAME and
# NEO4J_PASSWORD, or from REDISCLI_AUTH.
set -eo pipefail
url=${1:-}
name=rd2_replay_$$_$RANDOM
if $shows_graph; then statements+=('MATCH (n) RETURN n' 'MATCH ()-[r]->() RETURN r'); fi

refuse() {
    printf '%s\n' "$1" >&2
    exit 2
}

bolt() { cypher-shell --address "$url" --format plain --non-interactive; }

remove_from_bolt() {
    {
        printf 'MATCH (n) WHERE id(n) IN %s DETACH DELETE n;\n' "$ids"
        for number in "${!indexes[@]}"; do printf 'DROP INDEX %s IF EXISTS;\n' "${name}_$number"; done
    } | bolt
}

# Only in an empty database. The graph is committed, since an engine reads what is not in another way, and its
# nodes are deleted afterwards. The query is rolled back.
on_bolt() {
    local nodes made
    nodes=$(echo 'MATCH (n) RETURN count(n) AS nodes;' | bolt | tail -n 1)
    [[ $nodes == 0 ]] || refuse "The database is not empty, so nothing was sent."
    ids='[]'
    trap remove_from_bolt EXIT
    made=$({
        for number in "${!indexes[@]}"; do
            printf 'CREATE INDEX %s %s;\nCALL db.awaitIndexes();\n' "${name}_$number" "${indexes[number]}"
        done
        printf '%s RETURN [%s] AS ids;\n' "$creation" "$node_ids"
    } | bolt | tail -n 1)
    [[ $made =~ ^\[[0-9,\ ]*\]$ ]] || refuse "The server did not say which nodes it made, so they are left in it."
    ids=$made
    {
        echo :begin
        printf '%s;\n' "${statements[@]}"
        echo :rollback
    } | bolt || true
}

redis() { redis-cli -u "$url" "$@"; }

# In a new graph, which is deleted afterwards.
on_falkordb() {
    [[ $(redis EXISTS "$name") == 0 ]] || refuse "The server did not say that $name is free, so nothing was sent."
    trap 'redis GRAPH.DELETE "$name" >/dev/null' EXIT
    for index in "${indexes[@]}"; do redis GRAPH.QUERY "$name" "CREATE INDEX $index" >/dev/null; done
    ((${#indexes[@]} == 0)) || sleep 1
    for statement in ${creation:+"$creation"} "${statements[@]}"; do
        printf '> %s\n' "$statement"
        redis --no-raw GRAPH.QUERY "$name" "$statement" || break
    done
}

case $url in
bolt://* | bolt+s://*) on_bolt ;;
redis://*) on_falkordb ;;
*) refuse "Usage: $0 bolt://HOST:PORT (needs cypher-shell) or redis://HOST:PORT (needs redis-cli)" ;;
esac
printf '\n%s' "$expected"
