# Ordinary scripts and data analysis pass. Risky code is rejected and doubtful code is flagged.
version: 1
limits: {timeout: 30s, memory: 1G, cpus: 1, processes: 128, disk: 256M, max_output: 1M}
artifacts: {max_file: 100M, max_total: 256M, max_count: 1000, html: strip}
