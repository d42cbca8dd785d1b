package config

// Inputs returns the configuration file and the files of the kept stores.
func (c *Config) Inputs() []string {
	paths := []string{c.file}
	for _, store := range c.Stores {
		paths = append(paths, store.Paths()...)
	}
	return paths
}

// Outputs returns the files that the user named for reports and settings.
func (c *Config) Outputs() []string {
	paths := []string{c.SaveAs}
	for _, report := range c.Reports {
		paths = append(paths, report.Path)
	}
	return paths
}
