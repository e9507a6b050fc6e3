// Package deploy tests the files in deploy/ against real Helm, Kubernetes and Alertmanager.
package deploy
