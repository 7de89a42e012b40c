package io.tieredstore.stream;

/** The values of {@code tiered.entities.<name>.store}. */
public enum StoreKind {
    MYSQL,
    HBASE
}
