package io.tieredstore.repository;

import java.util.List;
import org.springframework.data.repository.NoRepositoryBean;
import org.springframework.data.repository.Repository;

/**
 * Remembers values of a {@link io.tieredstore.annotation.Membership} class. A value that was added is always found,
 * within the window if there is one. Others are found by mistake, at no more than the stated rate.
 *
 * <p>Adding takes effect at once, also inside a transaction, and is always safe to repeat.
 */
@NoRepositoryBean
public interface MembershipRepository<T> extends Repository<T, Void> {

    void add(T value);

    void addAll(Iterable<? extends T> values);

    boolean mightContain(T value);

    /** An answer for each value, in their order. */
    List<Boolean> mightContainEach(Iterable<? extends T> values);
}
