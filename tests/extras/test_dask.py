import os
import signal

import numpy as np
import pytest
from cases import fitted_bits, make

from perceptron_ref import InputError, Perceptron, datasets

pytest.importorskip("distributed")

import dask.array as da
import dask.dataframe as dd
import pandas as pd
from distributed import Client, LocalCluster, wait

from perceptron_ref import distributed

X, Y = make("normal", 240, 5, 3)


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(processes=True, **options) as cluster, Client(cluster) as own:
        yield own


def practical(**options):
    return Perceptron.preset("practical", max_iter=4, **options)


def in_parts(rows):
    return da.from_array(X, chunks=(rows, 2)), da.from_array(Y, chunks=100)


def test_one_partition_gives_the_bits_of_fit(client, backend):
    model = distributed.fit(practical(backend=backend), *in_parts(240))
    assert type(model) is Perceptron
    assert fitted_bits(model) == fitted_bits(practical().fit(X, Y))


def test_the_workers_do_not_matter(client, backend):
    import dask

    on_two = distributed.fit(practical(backend=backend), *in_parts(50))
    with dask.config.set(scheduler="synchronous"):
        on_one = distributed.fit(practical(), *in_parts(50), persist=False)
    assert fitted_bits(on_two) == fitted_bits(on_one)
    predicted = distributed.predict(on_two, in_parts(50)[0])
    assert (predicted.npartitions, predicted.compute().tolist()) == (5, on_two.predict(X).tolist())


def test_a_frame_whose_partitions_hold_one_class_or_nothing(client):
    rows, labels = datasets.iris()
    table = pd.DataFrame(rows, columns=datasets.IRIS_FEATURES).assign(species=labels)
    frame = dd.from_pandas(
        pd.concat([table, table[:50].assign(species="x")], ignore_index=True), npartitions=4
    )
    frame = frame[frame.species != "x"]
    model = distributed.fit(Perceptron.preset("practical"), frame, "species")
    assert model.feature_names_in_.tolist() == list(datasets.IRIS_FEATURES)
    assert (
        distributed.predict(model, frame.drop(columns="species")).compute() == labels
    ).mean() > 0.8


def test_only_weights_travel(client, monkeypatch):
    import cloudpickle
    import dask

    sizes, compute = [], dask.compute

    def measured(*tasks):
        graph = {key: task for own in tasks for key, task in dict(own.dask).items()}
        sizes.append(len(cloudpickle.dumps(graph)))
        return compute(*tasks)

    monkeypatch.setattr(dask, "compute", measured)
    rows, y = make("normal", 50_000, 10)
    distributed.fit(practical(), da.from_array(rows, chunks=(12_500, 10)), da.from_array(y))
    assert 0 < max(sizes) < rows.nbytes / 100


def test_errors_name_the_partition(client):
    rows = X.copy()
    rows[130, 1] = np.nan
    with pytest.raises(InputError, match="In partition 1: X has NaN at row 30, column 1"):
        distributed.fit(practical(), da.from_array(rows, chunks=(100, 5)), in_parts(100)[1])


def test_a_killed_worker(client, monkeypatch):
    import dask

    expected = fitted_bits(distributed.fit(practical(), *in_parts(50)))
    rounds, compute = [], dask.compute

    def with_a_kill(*tasks):
        rounds.append(tasks)
        if len(rounds) == 6:  # between two passes
            wait(client.futures_of(tasks))
            holder = max(client.has_what().items(), key=lambda pair: len(pair[1]))[0]
            os.kill(client.run(os.getpid)[holder], signal.SIGKILL)
        return compute(*tasks)

    monkeypatch.setattr(dask, "compute", with_a_kill)
    assert fitted_bits(distributed.fit(practical(), *in_parts(50))) == expected
    assert len(rounds) > 6
