package rig

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// AdminKubeconfig writes a kubeconfig for the user "admin" and returns its path.
// Its context has the given namespace.
func (k *Kubernetes) AdminKubeconfig(namespace string) (string, error) {
	return k.writeKubeconfig(namespace, &clientcmdapi.AuthInfo{ClientCertificateData: k.Config.CertData, ClientKeyData: k.Config.KeyData})
}

// UserKubeconfig is [Kubernetes.AdminKubeconfig] for a user who has only the rights that RBAC grants.
func (k *Kubernetes) UserKubeconfig(namespace, name string, groups ...string) (string, error) {
	k.addingUser.Lock()
	defer k.addingUser.Unlock()
	user, err := k.env.AddUser(envtest.User{Name: name, Groups: groups}, nil)
	if err != nil {
		return "", fmt.Errorf("add user %s: %w", name, err)
	}
	config := user.Config()
	return k.writeKubeconfig(namespace, &clientcmdapi.AuthInfo{ClientCertificateData: config.CertData, ClientKeyData: config.KeyData})
}

// ServiceAccountKubeconfig is [Kubernetes.AdminKubeconfig] for a ServiceAccount, which it creates
// unless it exists. The token lasts a day.
func (k *Kubernetes) ServiceAccountKubeconfig(ctx context.Context, namespace, name string) (string, error) {
	accounts := k.Client.CoreV1().ServiceAccounts(namespace)
	_, err := accounts.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if client.IgnoreAlreadyExists(err) != nil {
		return "", fmt.Errorf("create ServiceAccount %s/%s: %w", namespace, name, err)
	}
	request, err := accounts.CreateToken(ctx, name, &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * time.Hour / time.Second))},
	}, metav1.CreateOptions{})
	if err != nil {
		return "", fmt.Errorf("request a token for %s/%s: %w", namespace, name, err)
	}
	return k.writeKubeconfig(namespace, &clientcmdapi.AuthInfo{Token: request.Status.Token})
}

func (k *Kubernetes) writeKubeconfig(namespace string, user *clientcmdapi.AuthInfo) (string, error) {
	const name = "rig"
	path := filepath.Join(k.dir, "kubeconfig-"+rand.Text())
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: k.Config.Host, CertificateAuthorityData: k.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: user},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	}, path)
}
