package io.tieredstore.autoconfigure;

import io.tieredstore.repository.EnableTieredRepositories;
import io.tieredstore.repository.internal.TieredRepositoryExtension;
import java.lang.annotation.Annotation;
import org.springframework.boot.autoconfigure.data.AbstractRepositoryConfigurationSourceSupport;
import org.springframework.data.repository.config.RepositoryConfigurationExtension;

/** Searches the application's packages for repositories. */
final class AutoConfiguredRepositories extends AbstractRepositoryConfigurationSourceSupport {

    @Override
    protected Class<? extends Annotation> getAnnotation() {
        return EnableTieredRepositories.class;
    }

    @Override
    protected Class<?> getConfiguration() {
        return Defaults.class;
    }

    @Override
    protected RepositoryConfigurationExtension getRepositoryConfigurationExtension() {
        return new TieredRepositoryExtension();
    }

    @EnableTieredRepositories(considerNestedRepositories = true)
    private static final class Defaults {}
}
