package io.tieredstore.entity;

import io.tieredstore.model.CachePolicy;
import java.util.List;

/**
 * What the properties say of one entity.
 *
 * @param databases where its shards go, or none for all databases
 * @param indexDatabases where its indexes go, or none for its own databases
 */
public record EntitySettings(List<String> databases, List<String> indexDatabases, CachePolicy cache) {}
