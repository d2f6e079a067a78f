edge_sources += files()
subdir('body')
