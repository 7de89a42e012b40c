package io.tieredstore.repository;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.repository.ListCrudRepository;
import org.springframework.data.repository.NoRepositoryBean;

/**
 * A repository of a {@link io.tieredstore.annotation.Sharded} entity, or of one that has only a key and {@link
 * io.tieredstore.annotation.Counter} fields.
 *
 * <p>{@code save} gives a null id a new one, and inserts or updates an assigned id. With {@code @Version}, a null
 * version inserts and a stale one throws {@link org.springframework.dao.OptimisticLockingFailureException}.
 * {@code findAllById} keeps the order of its ids. {@code findAll()}, {@code count()} and {@code deleteAll()} visit every
 * table, and are refused unless the entity has {@code allowFullScan = true}.
 */
@NoRepositoryBean
public interface TieredRepository<T, ID> extends ListCrudRepository<T, ID> {

    /** Never updates: throws {@link org.springframework.dao.DuplicateKeyException} if the id is taken. */
    <S extends T> S insert(S entity);

    /** As {@link #insert}, and atomic for each database, as {@code saveAll} is. */
    <S extends T> List<S> insertAll(Iterable<S> entities);

    /** Every entity, table after table, read in pages as the stream advances. It is no snapshot. */
    Stream<T> scan();

    /**
     * Drops this id from the caches of all instances. Only a change that the binlog does not show needs it, such as a
     * foreign key's cascade. It takes effect at once, so call it after that change has committed. While the shared
     * cache is not in use, it drops all ids.
     */
    void evict(ID id);

    /** As {@link #evict}, for all entities and their cached indexes. Other instances follow within {@code tiered.max-staleness}. */
    void evictAll();

    /** A new id whose time is in the past, for importing history. */
    ID newIdAt(Instant time);

    /**
     * Runs a MyBatis mapper on the table of this id, which its SQL calls <code>${table}</code>.
     *
     * @return empty if the call returns null, or if no table has been made for the id's period
     */
    <M, R> Optional<R> onTable(ID id, Class<M> mapper, Function<M, ? extends @Nullable R> call);

    /** As {@link #onTable}, on every table, four at a time. Returns the results that are not null, oldest period first. */
    <M, R> List<R> onEveryTable(Class<M> mapper, Function<M, ? extends @Nullable R> call);
}
