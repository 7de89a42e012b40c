package io.tieredstore.entity;

import io.tieredstore.cache.Caches;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.id.Ids;
import io.tieredstore.sql.Transactions;
import io.tieredstore.support.Meters;

/** The parts that all entities share. */
public record Infrastructure(Catalog catalog, Transactions transactions, Ids ids, Caches caches, Meters meters) {}
