"""Cluster people.csv with Splink on DuckDB: with_splink.py IN OUT. Prints the seconds it took.

The model is written for this table as Splink's guide advises: its library's comparison for each
kind of column, term frequencies, tight blocking rules, and two sessions of EM.
"""

import logging
import sys
import time

import duckdb
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

BLOCKS = [
    ("email",),
    ("street",),
    ("first_name", "surname"),
    ("dob", "postcode"),
    ("dob", "surname"),
    ("dob", "first_name"),
    ("surname", "postcode"),
    ("first_name", "postcode"),
]


def settings() -> SettingsCreator:
    return SettingsCreator(
        link_type="dedupe_only",
        blocking_rules_to_generate_predictions=[block_on(*columns) for columns in BLOCKS],
        comparisons=[
            cl.NameComparison("first_name"),
            cl.NameComparison("surname"),
            cl.DateOfBirthComparison("dob", input_is_string=True),
            cl.JaroWinklerAtThresholds("street", [0.95, 0.88]),
            cl.LevenshteinAtThresholds("city", 1).configure(term_frequency_adjustments=True),
            cl.LevenshteinAtThresholds("postcode", 1),
            cl.EmailComparison("email"),
        ],
        retain_matching_columns=False,
    )


def cluster(source: str, target: str) -> None:
    database = duckdb.connect()
    database.execute("set enable_progress_bar = false")
    database.execute(
        "create table people as select row_number() over () as unique_id, *"
        " from read_csv(?, all_varchar = true)",
        [source],
    )
    linker = Linker("people", settings(), DuckDBAPI(database), set_up_basic_logging=False)
    sure = [block_on("email", "dob"), block_on("first_name", "surname", "dob")]
    linker.training.estimate_probability_two_random_records_match(sure, recall=0.5)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=1)
    for block in [block_on("dob", "surname"), block_on("email")]:
        linker.training.estimate_parameters_using_expectation_maximisation(block)
    links = linker.inference.predict(threshold_match_probability=0.5)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(links, 0.99)
    query = f"select *, cluster_id as cluster from {clusters.physical_name} order by unique_id"
    database.sql(query).select("* exclude (unique_id, cluster_id)").write_csv(target)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    start, used = time.perf_counter(), time.process_time()
    cluster(sys.argv[1], sys.argv[2])
    print(time.perf_counter() - start, time.process_time() - used)
