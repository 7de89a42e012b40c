package io.tieredstore.repository.internal;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionReaderUtils;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.data.repository.config.RepositoryConfigurationExtensionSupport;
import org.springframework.data.repository.config.RepositoryConfigurationSource;
import org.springframework.data.repository.core.RepositoryMetadata;

/** Claims the interfaces that extend this library's, and leaves all others to JPA, Redis and the rest. */
public final class TieredRepositoryExtension extends RepositoryConfigurationExtensionSupport {

    private final Set<Class<?>> foreign = new LinkedHashSet<>();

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
    public void registerBeansForRoot(BeanDefinitionRegistry registry, RepositoryConfigurationSource source) {
        JpaClaims.withdraw(registry);
        var report = new RootBeanDefinition(UnclaimedRepositories.class, () -> new UnclaimedRepositories(foreign));
        report.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
        BeanDefinitionReaderUtils.registerWithGeneratedName(report, registry);
    }

    // The inherited method would log each repository of every other module.
    @Override
    protected boolean isStrictRepositoryCandidate(RepositoryMetadata metadata) {
        boolean ours = useRepositoryConfiguration(metadata);
        if (!ours) {
            foreign.add(metadata.getRepositoryInterface());
        }
        return ours;
    }

    @Override
    protected boolean useRepositoryConfiguration(RepositoryMetadata metadata) {
        return getIdentifyingTypes().stream()
                .anyMatch(type -> type.isAssignableFrom(metadata.getRepositoryInterface()));
    }
}
