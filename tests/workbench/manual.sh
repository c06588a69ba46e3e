# Makes the files that the manual's examples take for granted, from the samples and the demo's model.
mtcore translate model --no-rescore < test.de > base.en
sed 's/^/Well, /' base.en > big.en
cp test.en tuned.en
awk 'NR == FNR {wanted[FNR] = $0; next} {print FNR <= 10 ? wanted[FNR] : $0}' test.en base.en > edited.en
printf 'source,target\nStiefel,boots\n' > terms.csv
printf '#!/bin/sh\ncat\n' > bin/marian-decoder
chmod +x bin/marian-decoder

workbench new news.db --lang de-en --source test.de --reference test.en --system base=base.en --sample 20
workbench regenerate news.db v1 --model model --no-rescore
head -n 10 base.en > first.en
workbench suggest --lang de-en --source gold.de --mt first.en --post-edit gold.en --system base --judge ana > ana.jsonl
workbench import news.db ana.jsonl --confirm
workbench export news.db -o ratings.tsv
workbench export news.db --system base -o job.xlf
cp news.db study.db
cp news.db ana.db
cp news.db ben.db

awk '{print "0-0"}' gold.de > gold.links
awk '{print "0-0"}' test.de > test.links
cp test.links test.gold
mtcore translate model --no-rescore --nbest 3 < test.de > test.nbest
mtcore translate model --no-rescore --nbest 3 < dev.de > dev.nbest
cp test.nbest run.nbest
cp dev.nbest other.nbest
cp test.links corpus.links
awk '{print (NR % 2 ? "odd" : "even") "\t" $0}' corpus.en > train.tsv
head train.tsv > test.tsv
cp corpus.en texts.txt
