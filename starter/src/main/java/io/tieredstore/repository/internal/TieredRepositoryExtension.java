package io.tieredstore.repository.internal;

import java.util.Collection;
import org.springframework.data.repository.config.RepositoryConfigurationExtensionSupport;
import org.springframework.data.repository.core.RepositoryMetadata;

/** Claims the interfaces that extend this library's, and leaves all others to JPA, Redis and the rest. */
public final class TieredRepositoryExtension extends RepositoryConfigurationExtensionSupport {

    @Override
    public String getModuleName() {
        return "Tiered";
    }

    @Override
    @SuppressWarnings("deprecation") // Deprecated, but abstract.
    protected String getModulePrefix() {
        return "tiered";
    }

    @Override
    public String getRepositoryFactoryBeanClassName() {
        return TieredRepositoryFactoryBean.class.getName();
    }

    @Override
    protected Collection<Class<?>> getIdentifyingTypes() {
        return RepositoryKind.baseInterfaces();
    }

    @Override
    protected boolean useRepositoryConfiguration(RepositoryMetadata metadata) {
        return getIdentifyingTypes().stream()
                .anyMatch(type -> type.isAssignableFrom(metadata.getRepositoryInterface()));
    }
}
