from benchmarks.extraction_training.examples import all_examples
from benchmarks.extraction_training.trees import train
from pricelake.spiders.extraction.ranking import ranker

if __name__ == "__main__":
    ranker.save(train(all_examples()))
    print(f"Wrote {ranker.FILE}, of {ranker.FILE.stat().st_size // 1000} kB.")
