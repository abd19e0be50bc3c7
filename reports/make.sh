#!/bin/sh
# Makes every study again, in about half an hour on two cores. Move runs/studies away first, if it is there.
set -eu
cd "$(dirname "$0")/.."
runs=runs/studies
seed="--seed 2027"

# Games to watch would only show as source text where these pages are read.
report() {
    rummysim report --replays 0 "$@"
}

for players in 2 3 4; do
    rummysim tournament champion counter heuristic hoarder greedy miser magpie blocker random \
        --players $players --total-games 400k $seed --out $runs/best-$players
done
report $runs/best-2 $runs/best-3 $runs/best-4 --out reports/best-bot.md \
    --title "Which bot is best with 2, 3 and 4 players?"

rummysim sweep holder=heuristic:patience=40,risk=100 greedy --vary alarm=0:10:1 --games 50k $seed \
    --out $runs/hold-greedy
rummysim sweep holder=heuristic:risk=100 counter --vary patience=0:20:2 --games 50k $seed --out $runs/hold-counter
report $runs/hold-greedy $runs/hold-counter --out reports/holding-melds.md \
    --title "Should you hold your melds back, and until when?"

rummysim sweep greedy greedy --vary players=2,3,4 --games 1.2M $seed --out $runs/first-greedy
rummysim sweep champion champion --vary players=2,3,4 --games 60k $seed --out $runs/first-champion
report $runs/first-greedy $runs/first-champion --out reports/moving-first.md \
    --title "What is moving first worth?"

rummysim tune hasty=heuristic:alarm=10,outs=0,urgency=0 --against greedy hoarder counter --games 3M $seed \
    --folder $runs/tuning
report $runs/tuning --out reports/tuning.md

rummysim tournament champion heuristic hard greedy medium easy --rules gin --games 4k $seed --out $runs/gin-field
rummysim sweep knocker=heuristic:patience=0,hope=0,closing=0 heuristic --rules gin --vary limit=0:10:2 --games 10k $seed \
    --out $runs/gin-knock
report $runs/gin-field $runs/gin-knock --out reports/gin.md --title "Gin rummy: who wins, and when should you knock?"

rummysim balance --rules gin $seed --out $runs/balance-gin
rummysim balance --rules oklahoma $seed --out $runs/balance-oklahoma
report $runs/balance-gin $runs/balance-oklahoma --out reports/balance.md --title "Is Oklahoma a better game than plain gin?"

python reports/house_rules.py
python reports/indian_drops.py
