package io.tieredstore.autoconfigure;

import io.tieredstore.model.ShardedEntity;
import io.tieredstore.repository.TieredRepository;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.Order;
import org.springframework.data.repository.Repository;

/** Explains why an entity's {@code CrudRepository} is no bean. It goes before Boot's analyzer, which would suggest defining one. */
@Order(0)
final class UnclaimedRepositoryAnalyzer extends AbstractFailureAnalyzer<NoSuchBeanDefinitionException> {

    @Override
    protected @Nullable FailureAnalysis analyze(Throwable failure, NoSuchBeanDefinitionException cause) {
        ResolvableType wanted = cause.getResolvableType();
        if (wanted == null || cause.getNumberOfBeansFound() > 0) {
            return null;
        }
        Class<?> repository = wanted.toClass();
        Class<?> entity = wanted.as(Repository.class).getGeneric(0).toClass();
        // The repository of a class that JPA maps too may well be meant for JPA.
        if (!ShardedEntity.isOne(entity)
                || TieredRepository.class.isAssignableFrom(repository)
                || MergedAnnotations.from(entity).isPresent("jakarta.persistence.Entity")) {
            return null;
        }
        return new FailureAnalysis(
                repository.getSimpleName() + " is a repository of " + entity.getSimpleName()
                        + ", but no Spring Data module has claimed it.",
                "Make " + repository.getSimpleName() + " extend TieredRepository.",
                cause);
    }
}
